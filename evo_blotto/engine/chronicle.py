"""What has happened in a run so far. It is all that a game's pictures and verdict are given."""

from typing import Any

import numpy as np
from deap.tools import Logbook

from evo_blotto.engine.arrays import Array
from evo_blotto.engine.game import Game, Genome
from evo_blotto.engine.loop import NOTHING
from evo_blotto.engine.record import Champion
from evo_blotto.settings import InputError

Row = dict[str, Any]


class Chronicle:
    def __init__(self, game: Game, setup: dict[str, Any]) -> None:
        self.game, self.setup, self.last = game, setup, NOTHING
        #: Each side's champion of the last generation.
        self.last_champions: list[Champion] = []
        #: By name, the files of a run folder that can't be read, and why.
        self.damaged: dict[str, str] = {}
        #: Each column's place in a row.
        self.columns: dict[str, int] = {}
        self._champions: list[Champion] = []
        # Rows are tuples, at a third of a dict's memory, until somebody asks for the logbook.
        self._tuples: list[tuple[Any, ...]] = []
        self._logbook = Logbook()

    def require(self, *files: str) -> None:
        for name in files:
            if name in self.damaged:
                raise InputError(self.damaged[name])

    def log(self, row: Row) -> None:
        """Add the next side's row of the next generation."""
        if not row.keys() <= self.columns.keys():
            self.columns = {column: place for place, column in enumerate(self.columns | row)}
        self._tuples.append(tuple(map(row.get, self.columns)))

    def crown(self, champion: Champion) -> None:
        """Add the next side's champion of the next generation."""
        self._champions.append(champion)
        self.last_champions = self._champions[-self.game.sides :]

    @property
    def champions(self) -> list[Champion]:
        """The champion of each logbook row."""
        self.require("champions.csv")
        return self._champions

    @property
    def _rows(self) -> list[tuple[Any, ...]]:
        self.require("logbook.csv")
        return self._tuples

    def row(self, number: int) -> Row:
        cells = self._rows[number]
        return {column: cell for column, cell in zip(self.columns, cells) if cell is not None}

    @property
    def logbook(self) -> Logbook:
        """A row for each generation and side."""
        self._logbook.extend(map(self.row, range(len(self._logbook), len(self._rows))))
        return self._logbook

    def series(self, column: str, side: int = 0) -> tuple[Array, Array]:
        """The generations in which a column was filled in, and its values."""
        place = self.columns.get(column, len(self.columns))
        rows = self._rows[side :: self.game.sides]
        filled = [number for number, row in enumerate(rows) if place < len(row) and row[place] is not None]
        return np.array(filled), np.array([rows[number][place] for number in filled])

    def up_to_the_end(self, column: str, side: int = 0) -> tuple[Array, Array]:
        """Like `series`, but a measure that is not taken in every generation is also given for the last."""
        return self.series(column, side)

    def late(self, column: str, side: int = 0) -> float:
        """A column's mean over the last quarter of the run, which is steadier than its last value."""
        generations, values = self.up_to_the_end(column, side)
        values = values[generations >= 0.75 * self.last.number]
        if not len(values):
            raise InputError(f"the logbook has no {column} for the run's end. Its columns: {', '.join(self.columns)}")
        return float(values.mean())

    def sample(self, most: int) -> list[int]:
        """All generations, or on a long run an even sample with both ends."""
        last = self.last.number
        return np.unique(np.linspace(0, last, min(most, last + 1)).round()).astype(int).tolist()

    def champions_of(self, side: int, generations: list[int]) -> Array:
        return np.array([self.champions[number * self.game.sides + side].strategy for number in generations])

    def last_champion(self, side: int) -> Champion:
        return self.last_champions[side]

    @property
    def champion(self) -> Genome:
        """The first side's last champion."""
        return self.last_champion(0).strategy

    @property
    def populations(self) -> list[Any]:
        """Each side's last generation, evaluated."""
        return self.last.populations

    @property
    def population(self) -> Any:
        return self.populations[0]
