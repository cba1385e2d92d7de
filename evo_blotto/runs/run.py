"""A run as `evolve` returns it."""

from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.core import memory
from evo_blotto.core.game import Game, as_document, measuring_of
from evo_blotto.core.individual import Genome, fitness_of
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.pieces import Evaluation, Result
from evo_blotto.core.run_log import NOTHING, Generation, Row, RunLog
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.registry import mixture_result
from evo_blotto.measures.audit import Audit, audits
from evo_blotto.measures.history import History, history
from evo_blotto.numerics.arrays import Array
from evo_blotto.runs.provenance import Provenance
from evo_blotto.runs.setup import Setup
from evo_blotto.settings import InputError

#: The last generation is measured once, so it can have this many times the effort.
FINAL_EFFORT = 8
#: A run that is continued breeds up to this many of its latest generations again.
REPLAYED = 4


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

    @property
    def finished(self) -> bool:
        budget = self.setup["budget"]
        if budget and memory.played(self.last.memory) >= budget:
            return True
        return self.last.number >= self.setup["generations"]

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
            row["played"] = memory.played(generation.memory)
            if measured:
                row |= measured[side].columns()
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
        if since_last or not self.game.measuring:
            return []
        seeks_replies = measurement % self.game.measuring.exploit_every == 0
        effort = self.setup["effort"] if seeks_replies else 0
        return audits(self.game, generation, champions, effort)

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

    def result(self, side: int = 0) -> Result:
        """The game, and the mixture that the run has found or else its champion."""
        found = mixture_result(self.game, self.last.memory, side)
        return found or Result(self.game, Mixture.of([self.last_champion(side).strategy]))

    @property
    def has_mixture(self) -> bool:
        return mixture_result(self.game, self.last.memory, 0) is not None

    def saved(self) -> dict[str, Any]:
        """Each side's `result` as JSON."""
        results = [self.result(side) for side in range(self.sides)]
        return as_document(results[0].game, [result.mixture for result in results])

    @property
    def trained_on(self) -> str:
        return memory.trained_on(self.last.memory)

    def opponents_trained_on(self, side: int) -> list[str]:
        """The fixed opponents that a side was bred against. One strategy can have several names."""
        if not self.game.measuring:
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
        population = self.populations[side]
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
        return [audit.columns() for audit in self._last_audits(self.setup["effort"])]

    @cached_property
    def audits(self) -> list[Audit]:
        """The measures of each side's last generation."""
        return self._last_audits(self.setup["effort"] * FINAL_EFFORT)

    def _last_audits(self, effort: int) -> list[Audit]:
        champions = [champion.strategy for champion in self.last_champions]
        return audits(self.game, self.last, champions, effort)

    @cached_property
    def history(self) -> History:
        return history(measuring_of(self.game), self)
