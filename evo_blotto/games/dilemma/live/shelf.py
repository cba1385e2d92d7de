"""The runs that a reset, or a change to an earlier turn, has set aside."""

from typing import Any, NamedTuple

from evo_blotto.games.dilemma.live.history import History
from evo_blotto.settings import InputError, checked, whole
from evo_blotto.views.live import Aside

MOST_ASIDE = 20


class Label(NamedTuple):
    number: int
    #: The run that it began as, however many changes ago.
    original: int
    about: str


class Shelf:
    def __init__(self) -> None:
        self.runs: dict[int, tuple[Label, History]] = {}
        #: Of the run that is shown, which is never on the shelf.
        self.shown = Label(1, 1, "the first")
        self.count = 1
        #: The run that comes back unless another is asked for.
        self.offered = 0

    def reset(self, old: History) -> None:
        self.count += 1
        self._put(old, offered=self.shown.number)
        self.shown = Label(self.count, self.count, "after a reset")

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
        # That bounds the memory. Their scripts can play them again.
        for number in others:
            _, other = self.runs[number]
            other.kept.clear()
        if len(self.runs) > MOST_ASIDE:
            del self.runs[others[0]]
