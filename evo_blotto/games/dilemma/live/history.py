"""A live run that can go back to any of its turns.

Its script says all that decides it, so any turn can be played again from an earlier one. Only so
many turns are kept as fit in MOST_BYTES, and the more of them the nearer they are to the present.
"""

import dataclasses
from dataclasses import dataclass, field

import numpy as np

from evo_blotto.core.run_log import NOTHING, Generation
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine import loop
from evo_blotto.games.dilemma import assembly
from evo_blotto.games.dilemma.grid.population import Grid
from evo_blotto.games.dilemma.grid.timeline import Change, Values, in_effect
from evo_blotto.games.dilemma.rules import Rules

MOST_BYTES = 100_000_000
MOST_KEPT = 200
#: The chart keeps at most this many turns, evenly spaced.
MOST_POINTS = 600


@dataclass(frozen=True)
class Script:
    rules: Rules
    seed: int
    #: By turn and in order, the controls' values from then on. Turn 0 is always there.
    values: dict[int, Values]
    #: By turn and square, the strategy that was painted on it.
    paint: dict[int, dict[int, str]] = field(default_factory=dict)

    def values_in(self, turn: int) -> Values:
        return self.values[max(since for since in self.values if since <= turn)]

    def up_to(self, turn: int) -> "Script":
        values = {since: each for since, each in self.values.items() if since <= turn}
        paint = {when: each for when, each in self.paint.items() if when <= turn}
        return dataclasses.replace(self, values=values, paint=paint)

    def with_values(self, turn: int, values: Values) -> "Script":
        """What followed that turn is dropped, here and in `with_paint`."""
        past = self.up_to(turn)
        return dataclasses.replace(past, values=past.values | {turn: values})

    def with_paint(self, turn: int, squares: dict[int, str]) -> "Script":
        past = self.up_to(turn)
        painted = past.paint.get(turn, {}) | squares
        return dataclasses.replace(past, paint=past.paint | {turn: painted})

    def toolbox(self) -> Toolbox:
        turns = sorted(self.values.keys() | self.paint.keys())
        changes = [self._change(turn) for turn in turns]
        real = [change for change in changes if change["set"] or change["paint"]]
        return assembly.with_values(self.rules, self.values[0], real)

    def _change(self, turn: int) -> Change:
        before = in_effect(self.values_in(max(0, turn - 1)))
        now = in_effect(self.values_in(turn))
        changed = {name: value for name, value in now.items() if before.get(name) != value}
        paint: dict[str, list[int]] = {}
        for square, name in sorted(self.paint.get(turn, {}).items()):
            paint.setdefault(name, []).append(square)
        return {"turn": turn, "set": changed, "paint": paint}


class History:
    def __init__(self, script: Script, past: "History | None" = None) -> None:
        """It starts in turn 0, or in the present turn of `past`, whose earlier turns it shares."""
        self.script = script
        self.toolbox = script.toolbox()
        self.size = self.toolbox.game.limits.checked_size(None)
        #: The turn that is shown, and the furthest that has been.
        self.turn: int = past.turn if past else 0
        self.reached = self.turn
        self.kept: dict[int, Generation] = {}
        #: For every `stride`th turn, how many play each strategy.
        self.counts: dict[int, list[int]] = {}
        self.stride: int = past.stride if past else 1
        if past:
            self.kept = {turn: each for turn, each in past.kept.items() if turn < self.turn}
            self.counts = {turn: each for turn, each in past.counts.items() if turn < self.turn}
        self.go_to(self.turn)

    @property
    def grid(self) -> Grid:
        return self.kept[self.turn].populations[0]

    def go_to(self, turn: int) -> None:
        nearest = max((each for each in self.kept if each <= turn), default=-1)
        last = self.kept.get(nearest, NOTHING)
        following = loop.generations(self.toolbox, self.size, self.script.seed, last)
        while last.number < turn:
            last = next(following)
            self.turn = last.number
            self.reached = max(self.reached, self.turn)
            self._keep(last)
        self.turn = turn

    def points(self) -> list[list[int]]:
        """For the chart: some turns up to the present, each followed by its counts."""
        earlier = [[turn, *counts] for turn, counts in self.counts.items() if turn < self.turn]
        return [*sorted(earlier), [self.turn, *self.grid.census()[0].tolist()]]

    def _keep(self, generation: Generation) -> None:
        self.kept[generation.number] = generation
        while len(self.kept) > 2 and (len(self.kept) > MOST_KEPT or self._bytes() > MOST_BYTES):
            del self.kept[self._least_needed()]

        if self.turn % self.stride == 0:
            self.counts[self.turn] = self.grid.census()[0].tolist()
        if len(self.counts) > MOST_POINTS:
            self.stride *= 2
            self.counts = {at: each for at, each in self.counts.items() if at % self.stride == 0}

    def _bytes(self) -> int:
        grids = [generation.populations[0] for generation in self.kept.values()]
        return sum(
            grid.strategies.nbytes + grid.payouts.nbytes + grid.memories.nbytes for grid in grids
        )

    def _least_needed(self) -> int:
        """The turn that leaves the smallest gap, for its distance from the present."""
        turns = np.array([-1, *sorted(self.kept), self.reached + 1])
        gaps = turns[2:] - turns[:-2]
        turns = turns[1:-1]
        need = gaps / (1 + abs(turns - self.turn))
        # A change plays the present turn again, from the one before.
        need[(turns == self.turn) | (turns == self.turn - 1)] = np.inf
        return int(turns[need.argmin()])
