"""The contract of a measure, and the run as a measure sees it."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.core import budget, memory, progress
from evo_blotto.core.game import Game
from evo_blotto.core.individual import Genome, example_of, has_individuals
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.pieces import Need, Result
from evo_blotto.core.run_log import Generation, Row, RunLog
from evo_blotto.engine.lineups import best_team
from evo_blotto.engine.registry import mixture_result
from evo_blotto.measures import allowance
from evo_blotto.numerics.arrays import Array
from evo_blotto.views.blocks import Block, Finding

#: Plain data, such as JSON can hold.
Data = dict[str, Any]
#: The last generation is measured once, so it can have this many times the effort.
FINAL_EFFORT = 8
#: The key of `closing_rows` in `conclusions`.
CLOSING = "_closing"
#: The key for the last measurements' failed matches, if there were any.
FAILURES = "_failures"


class Moment(NamedTuple):
    """A generation that is to be measured."""

    generation: Generation
    #: The genome of each side's champion.
    champions: list[Genome]
    #: How hard to look for replies. With 0, not at all.
    effort: int
    #: Each side's cells from the measures before this one.
    cells: list[Row]


class Measure:
    """A question that the report asks of a run. Every method has a default that adds nothing.

    Only `columns` and `conclude` may play matches. They have random streams of their own, and never
    change the run. The other methods read what those found, so they work on a loaded run too.
    Each method gets the `run` so far, and some get a `side`, which is counted from 0.
    """

    #: The key of its data in the run folder, and in the evidence of `Run.findings`.
    name: str
    #: What the game must be able to do. A run of any other game goes without this measure.
    needs: tuple[Need, ...] = ()
    #: What the verdict calls it, if the budget of a user's game counts its matches and may run out.
    if_left_out = ""

    def applies(self, run: "MeasuredRun") -> bool:
        """Tell whether a run gets this measure. Usually it does if its game has all `needs`."""
        return all(getattr(run.game, need.attribute) is not None for need in self.needs)

    def columns(self, run: "MeasuredRun", moment: Moment) -> list[Row]:
        """Return each side's cells in the logbook's row of a generation that is measured."""
        return [{} for _ in range(run.sides)]

    def conclude(self, run: "MeasuredRun") -> list[Data]:
        """Return each side's last measurements. `run.concluded(name)` gives them back."""
        return [{} for _ in range(run.sides)]

    def findings(self, run: "MeasuredRun", side: int) -> Data:
        """Return its keys in `Run.findings`."""
        return {}

    def rows(self, run: "MeasuredRun", side: int) -> list[Finding]:
        """Return its rows in the verdict's table."""
        return []

    def details(self, run: "MeasuredRun", side: int) -> list[Finding]:
        """Return further rows, which a newcomer can do without. Only the report has them."""
        return []

    def notes(self, run: "MeasuredRun", side: int) -> list[str]:
        """Return its sentences below that table."""
        return []

    def shared_blocks(self, run: "MeasuredRun") -> list[Block]:
        """Return its plots and tables in the report that are about all sides."""
        return []

    def blocks(self, run: "MeasuredRun", side: int) -> list[Block]:
        """Return its plots and tables in the report that are about one side."""
        return []


class MeasuredRun(RunLog):
    def __init__(self, game: Game, setup: dict[str, Any], measures: Sequence[Measure]) -> None:
        super().__init__(game.sides, setup)
        self.game = game
        self.simulator = game.simulator
        self._all_measures = list(measures)
        self._is_concluding = False
        #: By the measures' names, the last measurements that have been made or loaded. Those
        #: of a measure that was left out are empty.
        self.conclusions: dict[str, list[Data]] = {}
        #: The user's own yardstick, while the script that has it runs.
        self.objective: Callable[[Any], float] | None = None

    @property
    def can_play(self) -> bool:
        return self.game.can_play

    @property
    def is_repeatable(self) -> bool:
        return bool(self.setup.get("repeatable", True))

    @property
    def measures(self) -> list[Measure]:
        """Return the measures that have something to say of this run."""
        left_out = self.left_out
        return [measure for measure in self.fitting_measures if measure not in left_out]

    @property
    def left_out(self) -> list[Measure]:
        """Return the measures that the budget couldn't afford."""
        budgeted = [each for each in self._all_measures if each.if_left_out and self.simulator]
        return [
            measure
            for measure in budgeted
            if not self.concluded(measure.name) and measure.name in self.conclusions
        ]

    @property
    def fitting_measures(self) -> list[Measure]:
        """Return the measures that fit the game. Without its rules, they need saved results."""
        fitting = [measure for measure in self._all_measures if measure.applies(self)]
        if self.can_play or not self.game.replies:
            return fitting
        return [measure for measure in fitting if measure.name in self.conclusions]

    def concluded(self, name: str) -> list[Data]:
        """Return that measure's last measurements for each side, or [] if the run has none."""
        if name not in self.conclusions:
            measure = next((each for each in self.fitting_measures if each.name == name), None)
            if measure is None:
                return []
            if self.simulator and measure.if_left_out and not self._is_concluding:
                self._conclude_within_the_budget()
            else:
                try:
                    self.conclusions[name] = measure.conclude(self)
                except budget.Unaffordable:
                    self.conclusions[name] = []
        return self.conclusions[name]

    def _conclude_within_the_budget(self) -> None:
        """Each gets a share of what the others have left, so they always go in one order."""
        assert self.simulator
        self._is_concluding = True
        self.simulator.failed_in_measures = 0
        try:
            with self.measuring(), budget.at_most(allowance.for_the_end(self, self.game)):
                self.closing_rows()
                for measure in self.fitting_measures:
                    if measure.if_left_out:
                        self.concluded(measure.name)
        finally:
            self._is_concluding = False
        if self.simulator.failed_in_measures:
            self.conclusions[FAILURES] = [{"matches": self.simulator.failed_in_measures}]

    @contextmanager
    def measuring(self) -> Iterator[None]:
        """Matches are played within this, since another run may have used the game since."""
        assert self.simulator
        self.game.use(self.simulator)
        with self.simulator.dispatcher.session(), progress.shown():
            progress.meter().start("measuring")
            yield
            progress.meter().start("")

    def cells(
        self, generation: Generation, champions: list[Genome], effort: int
    ) -> tuple[list[Row], int]:
        """Return each side's cells from all measures, and the matches that the budget counts."""
        moment = Moment(generation, champions, effort, [{} for _ in range(self.sides)])
        most = allowance.along_the_way(self, self.game, generation)
        spent = 0
        for measure in self.fitting_measures:
            is_budgeted = self.simulator and measure.if_left_out
            limit = budget.at_most(most - spent) if is_budgeted else nullcontext()
            with limit as account, suppress(budget.Unaffordable):
                for row, cells in zip(moment.cells, measure.columns(self, moment)):
                    row |= cells
            spent += account.spent if account else 0
        # What a table still lacks depends on the process, and no longer matters to the budget.
        return moment.cells, spent if most < math.inf else 0

    def closing_rows(self) -> list[Row]:
        """Return the cells that the last generation's rows would have, had it been measured."""
        if CLOSING not in self.conclusions and self.can_play:
            if self.simulator and not self._is_concluding:
                self._conclude_within_the_budget()
            elif all(self.row(-1).get(column) is not None for column in self.columns):
                self.conclusions[CLOSING] = [{}] * self.sides
            else:
                champions = [champion.strategy for champion in self.last_champions]
                self.conclusions[CLOSING], _ = self.cells(
                    self.last, champions, self.setup["effort"]
                )
        return self.conclusions.get(CLOSING, [{}] * self.sides)

    def merged_findings(self, side: int) -> Data:
        """Where two measures have a finding of one name, the later one's counts."""
        found: Data = {}
        for measure in self.measures:
            found |= measure.findings(self, side)
        return found

    def last_moment(self, share: float | None = None) -> Moment:
        """Return the last generation, with the effort that it gets. `share` has no effect."""
        champions = [champion.strategy for champion in self.last_champions]
        effort = self.setup["effort"] * FINAL_EFFORT
        return Moment(self.last, champions, effort, [{} for _ in range(self.sides)])

    def presented(self, genome: Genome, side: int) -> Any:
        """Return a genome as the user knows it."""
        return self.game.encodings[side].presented(genome)

    def found(self, side: int = 0) -> Result:
        """Return the game, and the mixture that the run has found or else its champion."""
        found = mixture_result(self.game, self.last.memory, side)
        genome = self.team_genomes()[self.game.seats.index(side)]
        return found or Result(self.game, Mixture.of([genome]))

    def team_genomes(self) -> list[Genome]:
        """Return the best team if one is kept, and else the last champion for each seat."""
        best = best_team(self.game, self.last.memory)
        if best:
            return [member[0].tolist() for member in best.members]
        return [self.last_champion(side).strategy for side in self.game.seats]

    @property
    def has_mixture(self) -> bool:
        return mixture_result(self.game, self.last.memory, 0) is not None

    @property
    def trained_on(self) -> str:
        return memory.trained_on(self.last.memory)

    @property
    def has_own_evaluation(self) -> bool:
        """Tell whether fitness comes from the user's code, so that its opponents are unknown."""
        evaluate = self.setup["registered"].get("evaluate")
        return evaluate is not None and not evaluate["name"].startswith("evo_blotto.")

    def minimises(self, side: int) -> bool:
        population = self.last.populations[side]
        if not has_individuals(population):
            return False
        return (self.game.weights(side) or example_of(population).fitness.weights)[0] < 0

    def ending_in(self, column: str, side: int, last: float) -> tuple[Array, Array]:
        """Return a measure's series, with the last measurement as its end."""
        generations, values = self.series(column, side)
        earlier = generations < self.last.number
        return np.append(generations[earlier], self.last.number).astype(int), np.append(
            values[earlier], last
        )
