"""A run as `evolve` returns it."""

from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from deap.base import Toolbox

from evo_blotto.engine.arrays import Array
from evo_blotto.engine.chronicle import Chronicle
from evo_blotto.engine.duel import Duel
from evo_blotto.engine.game import Game, Genome, Mixture
from evo_blotto.engine.individuals import fitness_of
from evo_blotto.engine.loop import NOTHING, Generation
from evo_blotto.engine.nash_memory import result
from evo_blotto.measures.audit import Audit, audits
from evo_blotto.measures.history import History, history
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


class Run(Chronicle):
    def __init__(self, game: Game, setup: Setup, out: Path | None = None) -> None:
        super().__init__(game, setup)
        self.out = out
        #: Every individual, oldest first, where the game keeps a lineage.
        self.births: list[Birth] = []
        #: A generation shortly before the last, from which a replay can reach the last.
        self.earlier = NOTHING
        self.provenance: Provenance | None = None

    @property
    def finished(self) -> bool:
        spent = self.setup["budget"] and self.last.memory.get("played", 0) >= self.setup["budget"]
        return bool(spent) or self.last.number >= self.setup["generations"]

    @property
    def has_mixture(self) -> bool:
        return isinstance(self.game, Duel) and result(self.game, self.last.memory, 0) is not None

    @property
    def trained_on(self) -> str:
        """The fixed opponent that fitness is earned against, if it is not earned within the run."""
        return self.last.memory.get("trained_on", "")

    def opponents_trained_on(self, side: int) -> list[str]:
        """The fixed opponents that a side was bred against. One strategy can go by several names."""
        opponents = self.game.fixed_opponents(self.game.rival(side)) if isinstance(self.game, Duel) else {}
        if self.trained_on not in opponents:
            return []
        met = opponents[self.trained_on].genomes
        return [name for name, opponent in opponents.items() if np.array_equal(opponent.genomes, met)]

    @property
    def has_own_evaluation(self) -> bool:
        """Whether fitness comes from the user's code, so that nothing is known of whom it is earned against."""
        evaluate = self.setup["registered"].get("evaluate")
        return evaluate is not None and not evaluate["name"].startswith("evo_blotto.")

    def minimises(self, side: int) -> bool:
        population = self.populations[side]
        return isinstance(population, list) and population[0].fitness.weights[0] < 0

    def saved(self) -> dict[str, Any]:
        """Each side's `result` as JSON."""
        return self.result()[0].saved([self.result(side)[1] for side in range(self.game.sides)])

    def record(self, toolbox: Toolbox, generation: Generation) -> None:
        """Log a generation, with the measures when they are due."""
        rows, champions = zip(*map(toolbox.record, generation.populations))
        measurement, between = divmod(generation.number, self.setup["measure_every"])
        effort = 0 if isinstance(self.game, Duel) and measurement % self.game.exploit_every else self.setup["effort"]
        measured = [] if between else audits(self.game, generation, [each.strategy for each in champions], effort)
        for side, (row, champion) in enumerate(zip(rows, champions)):
            key = {"generation": generation.number} | ({"side": side} if self.game.sides > 1 else {})
            played = {"played": int(generation.memory.get("played", 0))}
            self.log(key | row | played | (measured[side].columns() if measured else {}))
            self.crown(champion)
        self.births += [birth for birth, _ in self.newborn(generation)]
        if self.last.number % REPLAYED == 0:
            self.earlier = self.last
        self.last = generation
        for stale in ("audits", "history", "_closing_rows"):  # A `watch` may have asked for them.
            vars(self).pop(stale, None)

    def newborn(self, generation: Generation) -> list[tuple[Birth, Genome]]:
        everyone = chain.from_iterable(generation.populations) if self.game.keeps_lineage else ()
        return [
            (Birth(generation.number, each.id, list(each.parents), fitness_of(each)), list(each))
            for each in everyone
            if not each.age
        ]

    def ancestry(self, id: int) -> list[Birth]:
        """That individual and all its ancestors, oldest first."""
        self.require("lineage.csv")
        wanted, family = {id}, []
        for birth in reversed(self.births):
            if birth.id in wanted:
                wanted.update(birth.parents)
                family.append(birth)
        if not family:
            raise InputError(f"this run's lineage has no individual {id}")
        return family[::-1]

    def result(self, side: int = 0) -> tuple[Game, Mixture]:
        """What the run has found: Nash memory's mixture or else the champion, and the game to play it in."""
        found = result(self.game, self.last.memory, side) if isinstance(self.game, Duel) else None
        return found or (self.game, Mixture.of([self.last_champion(side).strategy]))

    def up_to_the_end(self, column: str, side: int = 0) -> tuple[Array, Array]:
        generations, values = self.series(column, side)
        if len(values) and generations[-1] < self.last.number and column in self._closing_rows[side]:
            generations = np.append(generations, self.last.number)
            values = np.append(values, self._closing_rows[side][column])
        return generations, values

    @cached_property
    def _closing_rows(self) -> list[dict[str, Any]]:
        """The measures that the logbook would have for the last generation, had they been due."""
        champions = [champion.strategy for champion in self.last_champions]
        return [audit.columns() for audit in audits(self.game, self.last, champions, self.setup["effort"])]

    @cached_property
    def audits(self) -> list[Audit]:
        """The measures of each side's last generation."""
        champions = [champion.strategy for champion in self.last_champions]
        return audits(self.game, self.last, champions, self.setup["effort"] * FINAL_EFFORT)

    @cached_property
    def history(self) -> History:
        assert isinstance(self.game, Duel)
        return history(self.game, self)
