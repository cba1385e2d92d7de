"""The log holds a run's history. It is all that a game's pictures and verdict are given."""

from typing import Any, NamedTuple

import numpy as np
from deap.tools import Logbook

from evo_blotto.core.individual import Genome
from evo_blotto.core.memory import Memory
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError

Row = dict[str, Any]


class Generation(NamedTuple):
    """It holds all that the next generation depends on, and so all that a checkpoint holds."""

    number: int
    #: One evaluated population a side.
    populations: list[Any]
    #: A copy of `toolbox.memory`.
    memory: Memory


#: Where a new run starts from.
NOTHING = Generation(-1, [], {})


class Champion(NamedTuple):
    id: int
    fitness: float
    strategy: Genome


class RunLog:
    def __init__(self, sides: int, setup: dict[str, Any]) -> None:
        self.sides = sides
        self.setup = setup
        self.last = NOTHING
        #: Each side's champion of the last generation.
        self.last_champions: list[Champion] = []
        #: By name, the files of a run folder that can't be read, and why.
        self.damaged: dict[str, str] = {}
        #: The logbook's columns, in order, as the keys.
        self.columns: dict[str, Any] = {}
        self._champions: list[Champion] = []
        self._logbook = Logbook()
        # New rows wait as tuples, at a third of a dict's memory, until the logbook is asked for.
        self._waiting: list[tuple[Any, ...]] = []

    def require(self, *files: str) -> None:
        for name in files:
            if name in self.damaged:
                raise InputError(self.damaged[name])

    def add_row(self, row: Row) -> None:
        """Add the next side's row of the next generation."""
        if not row.keys() <= self.columns.keys():
            self.columns |= dict.fromkeys(row)
        self._waiting.append(tuple(map(row.get, self.columns)))

    def add_champion(self, champion: Champion) -> None:
        """Add the next side's champion of the next generation."""
        self._champions.append(champion)
        self.last_champions = self._champions[-self.sides :]

    @property
    def logged_champions(self) -> list[Champion]:
        """These are the champions, one for each row of the logbook."""
        self.require("champions.csv")
        return self._champions

    @property
    def logbook(self) -> Logbook:
        """The logbook has a row for each generation and side."""
        self.require("logbook.csv")
        rows = [self._as_row(cells) for cells in self._waiting]
        self._waiting.clear()
        self._logbook.extend(rows)
        self._add_to_chapters(rows)
        return self._logbook

    def _add_to_chapters(self, rows: list[Row]) -> None:
        """A MultiStatistics has a column for each figure, and also its chapters, as in DEAP."""
        chapters: dict[str, dict[str, str]] = {}
        for column, (chapter, name) in self.setup.get("stats", {}).items():
            if chapter:
                columns = chapters.setdefault(chapter, {"generation": "generation", "side": "side"})
                columns[name] = column
        for chapter, columns in chapters.items():
            for row in rows:
                entry = {name: row[column] for name, column in columns.items() if column in row}
                self._logbook.chapters[chapter].append(entry)

    def row(self, number: int) -> Row:
        """Return `logbook[number]`, without building the other rows."""
        self.require("logbook.csv")
        if number < 0:
            number += len(self._logbook) + len(self._waiting)
        if number < len(self._logbook):
            return self._logbook[number]
        return self._as_row(self._waiting[number - len(self._logbook)])

    def _as_row(self, cells: tuple[Any, ...]) -> Row:
        return {column: cell for column, cell in zip(self.columns, cells) if cell is not None}

    def series(self, column: str, side: int = 0) -> tuple[Array, Array]:
        """Return the generations in which a column of the logbook was filled in, and its values."""
        cells = self.logbook.select(column)[side :: self.sides]
        generations = [number for number, cell in enumerate(cells) if cell is not None]
        return np.array(generations), np.array([cells[number] for number in generations])

    def up_to_the_end(self, column: str, side: int = 0) -> tuple[Array, Array]:
        """Return the `series`, with a last value also for a measure that skips generations."""
        return self.series(column, side)

    def late(self, column: str, side: int = 0) -> float:
        """Return a column's mean over the run's last quarter, which is steadier than its end."""
        generations, values = self.up_to_the_end(column, side)
        values = values[generations >= 0.75 * self.last.number]
        if not len(values):
            columns = ", ".join(self.columns)
            raise InputError(
                f"the logbook has no {column} for the run's end. Its columns: {columns}"
            )
        return float(values.mean())

    def sample(self, most: int) -> list[int]:
        """Return all generations, or on a long run an even sample with both ends."""
        last = self.last.number
        evenly_spaced = np.linspace(0, last, min(most, last + 1))
        return np.unique(evenly_spaced.round()).astype(int).tolist()

    def champions_of(self, side: int, generations: list[int]) -> Array:
        champions = [self.logged_champions[number * self.sides + side] for number in generations]
        return np.array([champion.strategy for champion in champions])

    def last_champion(self, side: int) -> Champion:
        return self.last_champions[side]

    @property
    def champion(self) -> Genome:
        """This is the first side's last champion."""
        return self.last_champion(0).strategy

    @property
    def populations(self) -> list[Any]:
        """These are each side's last generation, evaluated."""
        return self.last.populations

    @property
    def population(self) -> Any:
        """This is the first side's last generation, evaluated."""
        return self.populations[0]
