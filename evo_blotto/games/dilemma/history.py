"""A live run can go back to any of its turns, and to the runs that it has set aside.

Its schedule says all that decides it, so any turn can be played again from an earlier one. Only so
many turns are kept as fit in MOST_BYTES, and the more of them the nearer they are to the present.
"""

import dataclasses
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.core.run_log import NOTHING, Generation
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine import loop
from evo_blotto.games.dilemma.game import with_values
from evo_blotto.games.dilemma.grid.population import Grid
from evo_blotto.games.dilemma.grid.timeline import Change, Values, in_effect
from evo_blotto.games.dilemma.rules import Rules
from evo_blotto.settings import InputError, checked, whole
from evo_blotto.views.live import Aside

MOST_BYTES = 100_000_000
MOST_KEPT = 200
#: The chart keeps at most this many turns, evenly spaced.
MOST_POINTS = 600
MOST_ASIDE = 20


@dataclass(frozen=True)
class Schedule:
    rules: Rules
    seed: int
    #: By turn and in order, the controls' values from then on. Turn 0 is always there.
    values: dict[int, Values]
    #: By turn and square, the strategy that was painted on it.
    paint: dict[int, dict[int, str]] = field(default_factory=dict)

    def values_in(self, turn: int) -> Values:
        return self.values[max(since for since in self.values if since <= turn)]

    def up_to(self, turn: int) -> "Schedule":
        values = {since: each for since, each in self.values.items() if since <= turn}
        paint = {when: each for when, each in self.paint.items() if when <= turn}
        return dataclasses.replace(self, values=values, paint=paint)

    def with_values(self, turn: int, values: Values) -> "Schedule":
        """What followed that turn is dropped, here and in `with_paint`."""
        past = self.up_to(turn)
        return dataclasses.replace(past, values=past.values | {turn: values})

    def with_paint(self, turn: int, squares: dict[int, str]) -> "Schedule":
        past = self.up_to(turn)
        painted = past.paint.get(turn, {}) | squares
        return dataclasses.replace(past, paint=past.paint | {turn: painted})

    def toolbox(self) -> Toolbox:
        turns = sorted(self.values.keys() | self.paint.keys())
        changes = [self._change(turn) for turn in turns]
        real = [change for change in changes if change["set"] or change["paint"]]
        return with_values(self.rules, self.values[0], real)

    def _change(self, turn: int) -> Change:
        before = in_effect(self.values_in(max(0, turn - 1)))
        now = in_effect(self.values_in(turn))
        changed = {name: value for name, value in now.items() if before.get(name) != value}
        paint: dict[str, list[int]] = {}
        for square, name in sorted(self.paint.get(turn, {}).items()):
            paint.setdefault(name, []).append(square)
        return {"turn": turn, "set": changed, "paint": paint}


class History:
    def __init__(self, schedule: Schedule, past: "History | None" = None) -> None:
        """It starts in turn 0, or in the present turn of `past`, whose earlier turns it shares."""
        self.schedule = schedule
        self.toolbox = schedule.toolbox()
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
        following = loop.generations(self.toolbox, self.size, self.schedule.seed, last)
        while last.number < turn:
            last = next(following)
            self.turn = last.number
            self.reached = max(self.reached, self.turn)
            self._keep(last)
        self.turn = turn

    def points(self) -> list[list[int]]:
        """Return some turns up to the present for the chart, each followed by its counts."""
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
        """Return the turn that leaves the smallest gap, for its distance from the present."""
        turns = np.array([-1, *sorted(self.kept), self.reached + 1])
        gaps = turns[2:] - turns[:-2]
        turns = turns[1:-1]
        need = gaps / (1 + abs(turns - self.turn))
        # A change plays the present turn again, from the one before.
        need[(turns == self.turn) | (turns == self.turn - 1)] = np.inf
        return int(turns[need.argmin()])


class Label(NamedTuple):
    number: int
    #: The run that it began as, however many changes ago.
    original: int
    about: str


class Archive:
    """It holds the runs that a reset, paint, or a change to an earlier turn has set aside."""

    def __init__(self) -> None:
        self.runs: dict[int, tuple[Label, History]] = {}
        #: Of the run that is shown, which is never in the archive.
        self.shown = Label(1, 1, "the first")
        self.count = 1
        #: The run that comes back unless another is asked for.
        self.offered = 0

    def set_aside(self, old: History, about: str) -> None:
        """The old run is on offer, and the new one counts as an original."""
        self.count += 1
        self._put(old, offered=self.shown.number)
        self.shown = Label(self.count, self.count, about)

    def branch(self, old: History) -> None:
        """One try often follows another, so the original stays on offer."""
        self.count += 1
        parent = self.shown
        self._put(old, offered=parent.original if parent.original in self.runs else parent.number)
        about = f"run {parent.number}, changed in turn {old.turn:,}"
        self.shown = Label(self.count, parent.original, about)

    def swap(self, old: History, number: Any) -> History:
        number = checked("run", self.offered if number is None else number, whole(0, self.count))
        if number not in self.runs:
            raise InputError("no such run has been set aside")
        label, history = self.runs.pop(number)
        history.go_to(history.turn)
        self._put(old, offered=self.shown.number)
        self.shown = label
        return history

    def listed(self) -> list[Aside]:
        return [
            Aside(number, history.turn, label.about, number == self.offered)
            for number, (label, history) in sorted(self.runs.items())
        ]

    def _put(self, history: History, offered: int) -> None:
        self.runs[self.shown.number] = (self.shown, history)
        self.offered = offered
        others = [number for number in self.runs if number != offered]
        # That bounds the memory. Their schedules can play them again.
        for number in others:
            _, other = self.runs[number]
            other.kept.clear()
        if len(self.runs) > MOST_ASIDE:
            del self.runs[others[0]]
