"""What has happened in a run so far. It is all that a game's pictures and verdict are given."""

from typing import Any

import numpy as np
from deap.tools import Logbook

from evo_blotto.engine.arrays import Array
from evo_blotto.engine.game import Game, Genome
from evo_blotto.engine.loop import NOTHING
from evo_blotto.engine.record import Champion

Row = dict[str, Any]


class Chronicle:
    def __init__(self, game: Game, setup: dict[str, Any]) -> None:
        self.game, self.setup, self.last = game, setup, NOTHING
        #: The champion of each logbook row.
        self.champions: list[Champion] = []
        #: Each column's place in a row.
        self.columns: dict[str, int] = {}
        # Rows are tuples, at a third of a dict's memory, until somebody asks for the logbook.
        self._rows: list[tuple[Any, ...]] = []
        self._logbook = Logbook()

    def log(self, row: Row, champion: Champion) -> None:
        """Add the next side's row of the next generation."""
        if not row.keys() <= self.columns.keys():
            self.columns = {column: place for place, column in enumerate(self.columns | row)}
        self._rows.append(tuple(map(row.get, self.columns)))
        self.champions.append(champion)

    def row(self, number: int) -> Row:
        return {column: cell for column, cell in zip(self.columns, self._rows[number]) if cell is not None}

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

    def late(self, column: str) -> float:
        """A column's mean over the last quarter of the run, which is steadier than its last value."""
        generations, values = self.series(column)
        return float(values[generations >= 0.75 * generations[-1]].mean())

    def sample(self, most: int) -> list[int]:
        """All generations, or on a long run an even sample with both ends."""
        last = self.last.number
        return np.unique(np.linspace(0, last, min(most, last + 1)).round()).astype(int).tolist()

    def champions_of(self, side: int, generations: list[int]) -> Array:
        return np.array([self.champions[number * self.game.sides + side].strategy for number in generations])

    def last_champion(self, side: int) -> Champion:
        return self.champions[side - self.game.sides]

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
