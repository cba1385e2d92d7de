"""A run as `evolve` returns it."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from deap.base import Toolbox
from deap.tools import Logbook

from evo_blotto.engine.arrays import Array
from evo_blotto.engine.game import Game, Genome, Mixture
from evo_blotto.engine.loop import NOTHING, Generation
from evo_blotto.engine.nash_memory import result
from evo_blotto.engine.record import Champion
from evo_blotto.measures.audit import Audit, audits
from evo_blotto.measures.history import History, history, sample
from evo_blotto.runs.setup import Setup
from evo_blotto.settings import InputError

#: The last generation is measured once, so it can have this many times the effort.
FINAL_EFFORT = 8


class Birth(NamedTuple):
    generation: int
    id: int
    parents: list[int]
    fitness: float


@dataclass
class Run:
    game: Game
    setup: Setup
    out: Path | None = None
    #: A row for each generation and side.
    logbook: Logbook = field(default_factory=Logbook, repr=False)
    #: The champion of each row.
    champions: list[Champion] = field(default_factory=list, repr=False)
    #: Every individual, oldest first, where the game keeps a lineage.
    births: list[Birth] = field(default_factory=list, repr=False)
    last: Generation = field(default=NOTHING, repr=False)

    @property
    def populations(self) -> list[Any]:
        """Each side's last generation, evaluated."""
        return self.last.populations

    @property
    def population(self) -> Any:
        return self.populations[0]

    @property
    def champion(self) -> Genome:
        """The first side's last champion."""
        return self.champions[-self.game.sides].strategy

    @property
    def finished(self) -> bool:
        spent = self.setup["budget"] and self.last.memory.get("played", 0) >= self.setup["budget"]
        return bool(spent) or self.last.number >= self.setup["generations"]

    @property
    def has_mixture(self) -> bool:
        return result(self.game, self.last.memory, 0) is not None

    @property
    def trained_on(self) -> str:
        """The fixed opponent that fitness is earned against, if it is not earned within the run."""
        return self.last.memory.get("trained_on", "")

    def saved(self) -> dict[str, Any]:
        """Each side's `result` as JSON."""
        return self.result()[0].saved([self.result(side)[1] for side in range(self.game.sides)])

    def record(self, toolbox: Toolbox, generation: Generation) -> None:
        """Log a generation, with the measures when they are due."""
        rows, champions = zip(*map(toolbox.record, generation.populations))
        measurement, overdue = divmod(generation.number, self.setup["measure_every"])
        effort = 0 if measurement % self.game.exploit_every else self.setup["effort"]
        measured = [] if overdue else audits(self.game, generation, [each.strategy for each in champions], effort)
        for side, row in enumerate(rows):
            key = {"generation": generation.number} | ({"side": side} if self.game.sides > 1 else {})
            played = {"played": int(generation.memory.get("played", 0))}
            self.logbook.append(key | row | played | (measured[side].columns() if measured else {}))
        self.champions += champions
        self.births += [birth for birth, _ in self.newborn(generation)]
        self.last = generation

    def newborn(self, generation: Generation) -> list[tuple[Birth, Genome]]:
        everyone = chain.from_iterable(generation.populations) if self.game.keeps_lineage else ()
        return [
            (Birth(generation.number, each.id, list(each.parents), each.fitness.wvalues[0]), list(each))
            for each in everyone
            if not each.age
        ]

    def ancestry(self, id: int) -> list[Birth]:
        """That individual and all its ancestors, oldest first."""
        wanted, family = {id}, []
        for birth in reversed(self.births):
            if birth.id in wanted:
                wanted.update(birth.parents)
                family.append(birth)
        if not family:
            raise InputError(f"this run's lineage has no individual {id}")
        return family[::-1]

    def series(self, column: str, side: int = 0) -> tuple[Array, Array]:
        """The generations in which a column was filled in, and its values."""
        rows = [row for row in self.logbook[side :: self.game.sides] if column in row]
        return np.array([row["generation"] for row in rows]), np.array([row[column] for row in rows])

    def champions_of(self, side: int, generations: list[int]) -> Array:
        return np.array([self.champions[number * self.game.sides + side].strategy for number in generations])

    def result(self, side: int = 0) -> tuple[Game, Mixture]:
        """What the run has found: Nash memory's mixture or else the champion, and the game to play it in."""
        champion = Mixture.of(self.champions_of(side, [self.last.number]))
        return result(self.game, self.last.memory, side) or (self.game, champion)

    @cached_property
    def audits(self) -> list[Audit]:
        """The measures of each side's last generation."""
        champions = [champion.strategy for champion in self.champions[-self.game.sides :]]
        return audits(self.game, self.last, champions, self.setup["effort"] * FINAL_EFFORT)

    @cached_property
    def history(self) -> History:
        generations = sample(self.last.number, self.game.history_size)
        return history(
            self.game, generations, [self.champions_of(side, generations) for side in range(self.game.sides)]
        )
