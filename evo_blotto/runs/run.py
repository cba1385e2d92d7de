"""A run as `evolve` returns it."""

import math
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.core import memory
from evo_blotto.core.game import Game, as_document, measuring_of
from evo_blotto.core.individual import Genome, fitness_of
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.pieces import Evaluation, Result
from evo_blotto.core.run_log import NOTHING, Champion, Generation, Row, RunLog
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine import loop
from evo_blotto.engine.registry import mixture_result
from evo_blotto.measures.audit import Audit, audits
from evo_blotto.measures.history import History, history
from evo_blotto.numerics.arrays import Array
from evo_blotto.runs.provenance import Provenance
from evo_blotto.runs.setup import Setup
from evo_blotto.runs.start import starting_genomes
from evo_blotto.runs.statistics import compiled_row
from evo_blotto.settings import InputError

#: The last generation is measured once, so it can have this many times the effort.
FINAL_EFFORT = 8
#: A run that is continued breeds up to this many of its latest generations again.
REPLAYED = 4
#: What the measures of a user's game may play, as shares of what evolution has played: along the
#: way, on the last generation, and champion against champion. They add up to less than 2.
ALONG_THE_WAY = 0.8
FOR_THE_END = 0.5
FOR_HISTORY = 0.3


class Birth(NamedTuple):
    generation: int
    id: int
    parents: list[int]
    fitness: float


class Run(RunLog):
    def __init__(
        self, game: Game, evaluation: Evaluation | None, setup: Setup, out: Path | None = None
    ) -> None:
        """`evaluation` is None where fitness comes from a function that no menu declares."""
        super().__init__(game.sides, setup)
        self.game = game
        self.evaluation = evaluation
        self.out = out
        #: Every individual, oldest first, where the game keeps a lineage.
        self.births: list[Birth] = []
        #: A generation shortly before the last, from which a replay can reach the last.
        self.earlier = NOTHING
        self.provenance: Provenance | None = None
        #: The script's DEAP Statistics, while it runs.
        self.stats: Any = None

    @property
    def can_play(self) -> bool:
        """False where the rules are a script's, and the run was opened without that."""
        return self.game.script is None or self.game.script.can_play

    @property
    def finished(self) -> bool:
        budget = self.setup["budget"]
        if budget and memory.played(self.last.memory) >= budget:
            return True
        return self.last.number >= self.setup["generations"]

    def progress(self) -> tuple[int, int, str]:
        """For a progress bar: the generations done, those due, and a line of text."""
        done = self.last.number
        total = self.setup["generations"]
        best = self.row(-self.sides)["best"]  # The first side's.
        text = f"generation {done:,} of {total:,}, best fitness {best:g}"
        return done, done if self.finished else total, text

    def course(self, toolbox: Toolbox, last: Generation = NOTHING) -> Iterator[Generation]:
        """The generations that the toolbox breeds for this run, from its start or after `last`."""
        given = starting_genomes(self.setup) if last.number < 0 else []
        return loop.generations(toolbox, self.setup["size"], self.setup["seed"], last, given)

    def record(self, toolbox: Toolbox, generation: Generation) -> None:
        """Log a generation, with the measures when they are due."""
        records = [toolbox.record(population) for population in generation.populations]
        champions = [champion.strategy for _, champion in records]
        measured = self._measured(generation, champions)
        for side, (own_columns, champion) in enumerate(records):
            row: Row = {"generation": generation.number}
            if self.sides > 1:
                row["side"] = side
            row |= own_columns
            row |= self.statistics(generation.populations[side])
            row["played"] = memory.played(generation.memory)
            if measured:
                row |= self._columns(measured[side], side)
            self.add_row(row)
            self.add_champion(champion)
        self.births += [birth for birth, _ in self.newborn(generation)]

        if self.last.number % REPLAYED == 0:
            self.earlier = self.last
        self.last = generation
        # Forget the cached properties, which a `watch` may have asked for.
        for stale in ("audits", "history", "_closing_rows"):
            vars(self).pop(stale, None)

    def _measured(self, generation: Generation, champions: list[Genome]) -> list[Audit]:
        measurement, since_last = divmod(generation.number, self.setup["measure_every"])
        if since_last:
            return []
        effort = self.setup["effort"]
        if self.game.measuring and measurement % self.game.measuring.exploit_every:
            effort = 0
        return audits(self.game, generation, champions, effort, self._allowance_in(generation))

    def _allowance(self, share: float, generation: Generation | None = None) -> float:
        """That share of all that evolution has played. A higher effort lifts the limit."""
        if self.setup["effort"] > 1:
            return math.inf
        return share * memory.played((generation or self.last).memory)

    def _allowance_in(self, generation: Generation) -> float:
        """It doesn't depend on the run's length, so a run that is extended keeps its logbook."""
        so_far = generation.number + 1
        since_last = min(so_far, self.setup["measure_every"])
        return self._allowance(ALONG_THE_WAY * since_last / so_far, generation)

    def luck_in_scores(self, side: int, opponent: str) -> float:
        """The standard error in generation 0's column for that fixed opponent."""
        start = NOTHING._replace(number=0, memory={"played": self.row(side)["played"]})
        measuring = measuring_of(self.game).within(self._allowance_in(start))
        theirs = measuring.fixed_opponents(self.game.rival(side))[opponent]
        return measuring.standard_error(side, self.crowned[side].strategy, theirs)

    def _columns(self, audit: Audit, side: int) -> Row:
        if self.game.native:
            return audit.columns(partial(self.game.view.as_json, side=self.game.rival(side)))
        return audit.columns()

    def statistics(self, population: Any) -> Row:
        if self.stats is None:
            return {}
        return compiled_row(self.stats, self.setup["stats"], self.as_the_users(population))

    def last_measured(self, side: int) -> Row:
        """That side's latest row with the measures in it."""
        generation = self.last.number - self.last.number % self.setup["measure_every"]
        return self.row(generation * self.sides + side)

    def newborn(self, generation: Generation) -> list[tuple[Birth, Genome]]:
        if not self.game.view.keeps_lineage:
            return []
        born = []
        for each in chain.from_iterable(generation.populations):
            if each.age == 0:
                birth = Birth(generation.number, each.id, list(each.parents), fitness_of(each))
                born.append((birth, list(each)))
        return born

    def ancestry(self, id: int) -> list[Birth]:
        """That individual and all its ancestors, oldest first."""
        self.require("lineage.csv")
        wanted = {id}
        family = []
        for birth in reversed(self.births):
            if birth.id in wanted:
                wanted.update(birth.parents)
                family.append(birth)
        if not family:
            raise InputError(f"this run's lineage has no individual {id}")
        return family[::-1]

    def found(self, side: int = 0) -> Result:
        """The game, and the mixture that the run has found or else its champion."""
        found = mixture_result(self.game, self.last.memory, side)
        return found or Result(self.game, Mixture.of([self.last_champion(side).strategy]))

    # What users read. Where genomes stand for a user's own objects, these give those objects.

    def result(self, side: int = 0) -> Result:
        game, mixture = self.found(side)
        if self.game.native:
            objects: Any = [self._presented(each, side) for each in mixture.genomes.tolist()]
            mixture = Mixture(objects, mixture.probabilities)
        return Result(game, mixture)

    @property
    def champions(self) -> list[Champion]:
        """The champion of each logbook row."""
        if not self.game.native:
            return self.crowned
        return [
            champion._replace(strategy=self._presented(champion.strategy, row % self.sides))
            for row, champion in enumerate(self.crowned)
        ]

    @property
    def champion(self) -> Any:
        """The first side's last champion."""
        champion = self.last_champion(0)
        if not self.game.native:
            return champion.strategy
        member = next(each for each in self.last.populations[0] if each.id == champion.id)
        return self.game.native.presented_member(member)

    @property
    def populations(self) -> list[Any]:
        return [self.as_the_users(population) for population in self.last.populations]

    def as_the_users(self, population: Any) -> Any:
        if not self.game.native:
            return population
        return [self.game.native.presented_member(member) for member in population]

    def _presented(self, genome: Genome, side: int) -> Any:
        return self.game.native.presented(genome, side) if self.game.native else genome

    @property
    def has_mixture(self) -> bool:
        return mixture_result(self.game, self.last.memory, 0) is not None

    def saved(self) -> dict[str, Any]:
        """Each side's `result` as JSON."""
        results = [self.found(side) for side in range(self.sides)]
        return as_document(results[0].game, [result.mixture for result in results])

    @property
    def trained_on(self) -> str:
        return memory.trained_on(self.last.memory)

    def opponents_trained_on(self, side: int) -> list[str]:
        """The fixed opponents that a side was bred against. One strategy can have several names."""
        if not self.game.measuring or not self.trained_on:
            return []
        opponents = self.game.measuring.fixed_opponents(self.game.rival(side))
        if self.trained_on not in opponents:
            return []
        met = opponents[self.trained_on].genomes
        return [name for name in opponents if np.array_equal(opponents[name].genomes, met)]

    @property
    def has_own_evaluation(self) -> bool:
        """Whether fitness comes from the user's code, so that its opponents are unknown."""
        evaluate = self.setup["registered"].get("evaluate")
        return evaluate is not None and not evaluate["name"].startswith("evo_blotto.")

    def minimises(self, side: int) -> bool:
        population = self.last.populations[side]
        return isinstance(population, list) and population[0].fitness.weights[0] < 0

    def up_to_the_end(self, column: str, side: int = 0) -> tuple[Array, Array]:
        generations, values = self.series(column, side)
        stops_short = len(values) > 0 and generations[-1] < self.last.number
        if stops_short and column in self._closing_rows[side]:
            generations = np.append(generations, self.last.number)
            values = np.append(values, self._closing_rows[side][column])
        return generations, values

    @cached_property
    def _closing_rows(self) -> list[Row]:
        """The measures that the logbook would have for the last generation, had they been due."""
        if not self.can_play:
            return [{}] * self.sides
        champions = [champion.strategy for champion in self.last_champions]
        found = audits(
            self.game, self.last, champions, self.setup["effort"], self._allowance_in(self.last)
        )
        return [self._columns(audit, side) for side, audit in enumerate(found)]

    @cached_property
    def audits(self) -> list[Audit]:
        """The measures of each side's last generation."""
        effort = self.setup["effort"] * FINAL_EFFORT
        champions = [champion.strategy for champion in self.last_champions]
        return audits(self.game, self.last, champions, effort, self._allowance(FOR_THE_END))

    @cached_property
    def history(self) -> History:
        return history(measuring_of(self.game).within(self._allowance(FOR_HISTORY)), self)
