"""One measure of all an experiment's variants, and what it allows us to say."""

import math
import re
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evo_blotto.numerics.arrays import Array
from evo_blotto.ratings.significance import Difference, all_pairs, interval
from evo_blotto.report.run.result import Run
from evo_blotto.settings import InputError
from evo_blotto.wording import listing

#: The runs of each variant, in the order of their seeds.
Results = dict[str, list[Run]]
#: A sentence names at most this many variants.
MOST_NAMED = 5


class Measure(NamedTuple):
    """One number for a run, comparable between runs.

    Args:
        name: Its heading in tables, plots and the CSV files.
        of: The function of a run that gives the number, or None where the run has none.
        better: +1 where more is better, -1 where less is, and 0 where neither is.
    """

    name: str
    of: Callable[[Run], float]
    better: int = 0


def late(column: str) -> Callable[[Run], float]:
    """A function for a `Measure`: a column's mean over the last quarter of a run.

    Args:
        column: The logbook's column.
    """
    return lambda run: run.late(column)


def decimals_for(mean: float, half: float, usual: int = 3) -> int:
    """Fewer for large numbers, as long as the interval shows, and more for very small ones."""
    size = max(abs(mean), half)
    if abs(mean) >= 10:
        return min(usual, max(0, -math.floor(math.log10(half)))) if half > 1e-9 else 0
    if 1e-9 < size < 10**-usual:
        return 1 - math.floor(math.log10(size))
    return usual


def with_interval(values: Array, digits: int = 3) -> str:
    """The mean, and half the width of its 95% interval, as text.

    Args:
        values: An array with a value for each seed. NaN stands for a run without one.
        digits: The decimals. Large numbers get fewer, and very small ones more.
    """
    values = values[np.isfinite(values)]
    if not len(values):
        return "none"
    mean, half = map(float, interval(values))
    digits = decimals_for(mean, half if len(values) > 1 else 0, digits)
    text = f"{mean:z,.{digits}f}"
    if len(values) > 1:
        text += f" ± {half:,.{digits}f}"
    return text


def as_text(value: object) -> str:
    """Text that Markdown shows as it is."""
    return re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", " ".join(str(value).split()))


class Scores:
    """A measure of every run. `scores[label]` has that variant's value for each seed."""

    def __init__(self, results: Results, measure: Measure) -> None:
        if len({len(runs) for runs in results.values()}) != 1:
            raise InputError("a comparison needs variants, and equally many runs of each")
        self.results = results
        self.measure = measure
        self.values = {
            label: np.array([_measured(measure, run) for run in runs])
            for label, runs in results.items()
        }

    def __getitem__(self, label: str) -> Array:
        if label not in self.values:
            raise InputError(f"there is no variant {label!r}. There are {listing([*self.values])}")
        return self.values[label]

    def known(self, label: str) -> Array:
        """Without the runs that have no value."""
        return self[label][np.isfinite(self[label])]

    def mean(self, label: str) -> float:
        known = self.known(label)
        return float(known.mean()) if len(known) else math.nan

    def text(self, label: str) -> str:
        return with_interval(self[label])

    def others(self, *labels: str) -> list[str]:
        return [label for label in self.values if label not in labels]

    @cached_property
    def pairs(self) -> list[Difference]:
        return all_pairs(self.values)

    @cached_property
    def _clear(self) -> set[tuple[str, str]]:
        """The pairs that clearly differ, with the higher first."""
        clear = [pair for pair in self.pairs if pair.is_clear]
        return {
            (pair.first, pair.second) if pair.difference > 0 else (pair.second, pair.first)
            for pair in clear
        }

    def above(self, label: str, *others: str) -> bool:
        """Whether it is clearly higher than each of these, or with none given than all others."""
        return all((label, other) in self._clear for other in self._rivals(label, others))

    def below(self, label: str, *others: str) -> bool:
        return all((other, label) in self._clear for other in self._rivals(label, others))

    def apart(self, first: str, second: str) -> bool:
        return self.above(first, second) or self.below(first, second)

    def _rivals(self, label: str, others: tuple[str, ...]) -> list[str]:
        for each in (label, *others):
            self[each]  # A misspelt label would otherwise just never be clear.
        return list(others) or self.others(label)

    def finding(self) -> str:
        """The best variant, and which others it clearly beats, in Markdown."""
        measured = [label for label in self.values if len(self.known(label))]
        if not measured:
            return "no run has a value."
        best, *others = sorted(measured, key=lambda label: -self.measure.better * self.mean(label))
        if not others:
            return f"{self.text(best)}."
        if np.ptp(np.concatenate([self.known(label) for label in measured])) == 0:
            return f"{self.mean(best):zg} in every run."
        if self.mean(best) == self.mean(others[-1]):
            return f"all have the same mean, {self.mean(best):z.3g}."

        opening = f"{_named([best])} does best, with {self.text(best)}"
        if len(self[best]) < 2:
            return f"{opening}, but one seed can't tell that from luck."
        close = [label for label in others if not self.apart(best, label)]
        runner_up = f"{_named(others[:1])} has {self.text(others[0])}"
        if not close:
            return f"{opening}, and its lead is clear. Next, {runner_up}."
        if len(close) == len(others):
            return f"{opening}, but that could be luck: {runner_up}."
        return f"{opening}, though its lead over {_named(close)} could be luck."


def _named(labels: list[str]) -> str:
    quoted = [f"“{as_text(label)}”" for label in labels]
    if len(quoted) > MOST_NAMED:
        quoted[MOST_NAMED - 1 :] = [f"{len(quoted) - MOST_NAMED + 1} others"]
    return listing(quoted)


def _measured(measure: Measure, run: Run) -> float:
    value = measure.of(run)
    if value is None:
        return math.nan
    if np.ndim(value) or isinstance(value, str):
        raise InputError(f"the measure {measure.name} must give a number, not {value!r:.60}")
    return float(value)
