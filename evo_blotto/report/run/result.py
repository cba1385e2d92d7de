"""A run as users get it, which can also show itself."""

from typing import Any, NamedTuple

from evo_blotto.core.individual import Individual, encoding_of, example_of, has_individuals
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.pieces import Result
from evo_blotto.core.run_log import Champion
from evo_blotto.engine.map_elites import archive_of
from evo_blotto.measures.deviation import Deviation, last_deviation
from evo_blotto.measures.exploitability import last_exploits
from evo_blotto.measures.measure import MeasuredRun
from evo_blotto.measures.opponents import FixedOpponents
from evo_blotto.measures.replies import Exploit
from evo_blotto.report.run.summary import about, as_text, findings, summaries
from evo_blotto.report.showing import Illustrated, Replays, in_a_notebook
from evo_blotto.runs.run import RecordedRun
from evo_blotto.settings import InputError, checked, choice, whole
from evo_blotto.views.blocks import Block, Film, Flipbook, Picture, Replay
from evo_blotto.wording import counted

#: The titles of the plots that say most about progress. The first that a run has is its main one.
MAIN_TITLES = (
    "Objective",
    "The team's score",
    "Earnings, and the gain by deviating",
    "Against fixed opponents",
)


class Audit(NamedTuple):
    #: The champion's mean payoff against each fixed opponent.
    scores: dict[str, float]
    #: Of the "champion", of the "population" played as a mixture, and of a resulting "mixture".
    exploits: dict[str, Exploit]
    #: In place of those, where both players can gain.
    deviation: Deviation | None = None

    @property
    def of_result(self) -> Exploit | None:
        """Return the exploit of the run's mixture, or else of the champion."""
        return self.exploits.get("mixture", self.exploits.get("champion"))


def audit(run: MeasuredRun, side: int) -> Audit:
    opponents = run.concluded(FixedOpponents.name)
    scores = opponents[side]["champion"] if opponents else {}
    return Audit(scores, last_exploits(run, side), last_deviation(run, side))


class Run(RecordedRun, Illustrated):
    """What `evolve`, `resume` and `load` return. Its individuals are of the user's own class."""

    @property
    def champion(self) -> Any:
        """Return the first side's last champion."""
        champion = self.last_champion(0)
        population = self.last.populations[0]
        is_own_class = (
            has_individuals(population) and type(example_of(population)) is not Individual
        )
        if self.game.is_flat and not is_own_class:
            return champion.strategy
        members = [each for each in population if each.pedigree.id == champion.id]
        if not members or encoding_of(members).genome(members[0]) != champion.strategy:
            return champion.strategy  # It is a team of tanks, or one that a `record` has made up.
        return self.as_the_users(members)[0]

    @property
    def team(self) -> list[Any]:
        """Return the last champion for each seat, or the best team where one is kept."""
        return list(map(self.presented, self.team_genomes(), self.game.seats))

    @property
    def champions(self) -> list[Champion]:
        """Return the `id`, `fitness` and `strategy` of the champion of each logbook row."""
        if self.game.is_flat:
            return self.logged_champions
        return [
            champion._replace(strategy=self.presented(champion.strategy, row % self.sides))
            for row, champion in enumerate(self.logged_champions)
        ]

    @property
    def populations(self) -> list[Any]:
        """Return each side's last generation, evaluated."""
        return [self.as_the_users(population) for population in self.last.populations]

    def population_at(self, generation: int, side: int = 0) -> list[Any]:
        """Return a generation as it was evaluated. The run must have `keep_populations`.

        Args:
            generation: Its number. Generation 0 is the random start.
            side: The population, counted from 0.
        """
        number = checked("generation", generation, whole(0, self.last.number))
        last = self.last.populations[checked("side", side, whole(0, self.sides - 1))]
        if self.kept.generations:
            return self.as_the_users(self.kept.population(number, like=last))
        raise InputError("this run has only its last population. Give evolve keep_populations=True")

    @property
    def archive(self) -> list[Any]:
        """Return the first side's elites under MAP-Elites, in the order of their cells."""
        return self.archives[0]

    @property
    def archives(self) -> list[list[Any]]:
        """Return each side's elites under MAP-Elites. Any other breeding has none."""
        if not has_individuals(self.last.populations[0]):
            return [[] for _ in range(self.sides)]
        by_side = [archive_of(self.last.memory, each) for each in self.last.populations]
        return [self.as_the_users(elites) if elites else [] for elites in by_side]

    @property
    def audits(self) -> list[Audit]:
        """Return each side's last `scores` against fixed opponents, and the `exploits`."""
        return [audit(self, side) for side in range(self.sides)]

    def result(self, side: int = 0) -> Result:
        """Return the game, and the mixture or champion as `genomes` and `probabilities`."""
        game, mixture = self.found(side)
        if not self.game.is_flat:
            objects: Any = [self.presented(each, side) for each in mixture.genomes.tolist()]
            mixture = Mixture(objects, mixture.probabilities)
        return Result(game, mixture)

    def findings(self, side: int = 0) -> dict[str, Any]:
        """Return what the verdict is made from, as a dict."""
        return findings(self, checked("side", side, whole(0, self.sides - 1)))

    def verdict(self) -> str:
        """Return the verdict as the command line prints it."""
        return "\n\n".join("\n".join(as_text(each)) for each in summaries(self))

    def pictures(self) -> dict[str, Picture]:
        from evo_blotto.report.drawing.figures import named
        from evo_blotto.report.run.comparison import Comparison
        from evo_blotto.report.run.page import report_blocks

        pictures = named(report_blocks(self))
        if self.can_play or self.conclusions:
            return pictures
        # An earlier release kept no last measurements, which leaves the curves of the logbook.
        return Comparison({"this run": self}).pictures() | pictures

    def _main_picture(self) -> Picture:
        """Return the picture that says most about progress."""
        blocks = [block for measure in self.measures for block in measure.blocks(self, 0)]
        if self.game.cooperative:
            blocks += [block for measure in self.measures for block in measure.shared_blocks(self)]
        by_title = {block.title: block for block in blocks if isinstance(block, Picture)}
        titles = ("Objective", "Exploitability", *MAIN_TITLES) if self.has_mixture else MAIN_TITLES
        picture = next((by_title[title] for title in titles if title in by_title), None)
        if picture is None:
            return super()._main_picture()
        if self.sides > 1 and picture.title != "The team's score":
            return picture._replace(title=f"{picture.title}, for the {self.game.view.side_name(0)}")
        return picture

    def replays(self) -> Replays:
        """Return the report's replays, which play in a notebook."""
        moving = self._moving()
        if not moving:
            raise InputError(
                "this run has no replays. Pong, tanks and the dilemma's grid have some, "
                'and so has a run of a toolbox with a "show", or one that is loaded with it'
            )
        return Replays(moving)

    def _moving(self) -> list[Block]:
        blocks = self.game.view.opening(self)
        return [each for each in blocks if isinstance(each, Replay | Film | Flipbook)]

    def to_pandas(self, table: str = "logbook") -> Any:
        """Return a DataFrame with a row for each generation and side.

        Args:
            table: "logbook" or "champions".
        """
        import pandas

        if checked("table", table, choice(["logbook", "champions"])) == "logbook":
            return pandas.DataFrame(list(self.logbook), columns=list(self.columns))
        rows = []
        for place, champion in enumerate(self.champions):
            generation, side = divmod(place, self.sides)
            which = {"generation": generation} | ({"side": side} if self.sides > 1 else {})
            rows.append(which | champion._asdict())
        return pandas.DataFrame(rows)

    def __repr__(self) -> str:
        length = counted(self.last.number, "generation")
        return f"<Run of {self.game.view.title}: {length}, seed {self.setup['seed']}>"

    def _repr_html_(self) -> str:
        lead = summaries(self)
        return in_a_notebook(lead, about(self), [self._main_picture(), *self._moving()[-1:]])
