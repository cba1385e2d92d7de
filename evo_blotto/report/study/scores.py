"""One metric of all an experiment's variants, and what it allows us to say."""

import math
import re
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.core.individual import has_individuals
from evo_blotto.numerics.arrays import Array
from evo_blotto.ratings.significance import Difference, Measurement, all_pairs
from evo_blotto.report.run.comparison import SEARCHED, has_lower_bounds
from evo_blotto.report.run.result import Run
from evo_blotto.settings import InputError
from evo_blotto.wording import listing

#: The runs of each variant, in the order of their seeds.
Results = dict[str, list[Run]]
#: A sentence names at most this many variants.
MOST_NAMED = 5


class Metric(NamedTuple):
    """A metric gives each run a number that can be compared between runs.

    Args:
        name: Its heading in tables, plots and the CSV files.
        of: The function of a run that gives the number, or None where the run has none. For a
            lower bound it gives `Measurement(value, is_lower_bound=True)`.
        better: +1 where more is better, -1 where less is, and 0 where neither is.
    """

    name: str
    of: Callable[[Run], float | Measurement | None]
    better: int = 0


def late(column: str) -> Callable[[Run], float | Measurement]:
    """Return a function for a `Metric`, which gives a column's mean over a run's last quarter."""

    def of(run: Run) -> float | Measurement:
        start = 0.75 * run.last.number
        if column.endswith(SEARCHED) and not any(run.up_to_the_end(column)[0] >= start):
            return math.nan
        if has_lower_bounds(run, column, start=start):
            return Measurement(run.late(column), is_lower_bound=True)
        return run.late(column)

    return of


def decimals_for(mean: float, half: float, usual: int = 3) -> int:
    """Large numbers get fewer decimals, as long as the interval shows, and tiny ones more."""
    size = max(abs(mean), half)
    if abs(mean) >= 10:
        return min(usual, max(0, -math.floor(math.log10(half)))) if half > 1e-9 else 0
    if 1e-9 < size < 10**-usual:
        return 1 - math.floor(math.log10(size))
    return usual


def with_interval(values: Array, digits: int = 3) -> str:
    """Return the mean, and half the width of its 95% interval, as text.

    Args:
        values: An array with a value for each seed. NaN stands for a run without one.
        digits: The decimals. Large numbers get fewer, and very small ones more.
    """
    values = values[np.isfinite(values)]
    if not len(values):
        return "none"
    mean = Measurement.mean_of(values)
    half = mean.margin_of_error() if len(values) > 1 else 0
    form = f"z,.{decimals_for(mean.value, half, digits)}f"
    return f"{mean.value:{form}} ± {half:{form}}" if len(values) > 1 else f"{mean.value:{form}}"


def as_text(value: object) -> str:
    """Escape a value, so that Markdown shows it as it is."""
    return re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", " ".join(str(value).split()))


def are_repeats(runs: list[Any]) -> Array:
    """Tell for each run whether it came out identical to an earlier one, as if it had its seed."""
    if not all(isinstance(run, Run) for run in runs):
        return np.zeros(len(runs), bool)
    _, firsts = np.unique(list(map(_course, runs)), return_index=True)
    # A grid's logbook holds a few counts, which independent runs can share by chance.
    if len(firsts) > 1 and not has_individuals(runs[0].population):
        return np.zeros(len(runs), bool)
    return ~np.isin(np.arange(len(runs)), firsts)


def _course(run: Run) -> int:
    """Hash a sample of the champions and the logbook. The measures have luck of their own."""
    columns = list(run.columns)
    unmeasured = columns[: columns.index("played")]
    rows = [number * run.sides + side for number in run.sample(16) for side in range(run.sides)]
    cells = [run.row(row).get(column) for row in rows for column in unmeasured]
    return hash(repr([cells, [run.logged_champions[row] for row in rows]]))


class Scores:
    """It holds a metric of every run. `scores[label]` has that variant's value for each seed."""

    def __init__(self, results: Results, metric: Metric) -> None:
        if len({len(runs) for runs in results.values()}) != 1:
            raise InputError("a comparison needs variants, and equally many runs of each")
        self.results = results
        self.metric = metric
        self.values: dict[str, Array] = {}
        self.are_bounds: dict[str, Array] = {}
        #: The statistics go by these values, in which a run that repeats another is NaN.
        self.independent: dict[str, Array] = {}
        for label, runs in results.items():
            measured = [_measured(metric, run) for run in runs]
            self.values[label] = np.array([each.value for each in measured])
            self.are_bounds[label] = np.array([each.is_lower_bound for each in measured])
            self.independent[label] = np.where(are_repeats(runs), np.nan, self.values[label])

    def __getitem__(self, label: str) -> Array:
        if label not in self.values:
            raise InputError(f"there is no variant {label!r}. There are {listing([*self.values])}")
        return self.values[label]

    def known(self, label: str) -> Array:
        """Return the values of the independent runs that have one."""
        return self[label][np.isfinite(self.independent[label])]

    def bound(self, *labels: str) -> str:
        """Return "at least " if these variants, or with none given any, have a lower bound."""
        has_one = any(self.are_bounds[label].any() for label in labels or self.values)
        return "at least " if has_one else ""

    def mean(self, label: str) -> float:
        known = self.known(label)
        return float(known.mean()) if len(known) else math.nan

    def text(self, label: str) -> str:
        text = with_interval(self.known(label))
        return self.bound(label) + text

    def others(self, *labels: str) -> list[str]:
        return [label for label in self.values if label not in labels]

    @cached_property
    def pairs(self) -> list[Difference]:
        return all_pairs(self.independent)

    @cached_property
    def _clear(self) -> set[tuple[str, str]]:
        """These are the pairs that clearly differ, with the higher first."""
        clear = [pair for pair in self.pairs if pair.is_clear]
        return {
            (pair.first, pair.second) if pair.difference > 0 else (pair.second, pair.first)
            for pair in clear
        }

    def above(self, label: str, *others: str) -> bool:
        """Tell whether it is clearly higher than each of these, or with none given than all."""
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
        """Name the best variant, and say which others it clearly beats, in Markdown."""
        measured = [label for label in self.values if len(self.known(label))]
        if not measured:
            return "no run has a value."
        best, *others = sorted(measured, key=lambda label: -self.metric.better * self.mean(label))
        if not others:
            return f"{self.text(best)}."
        if np.ptp(np.concatenate([self.known(label) for label in measured])) == 0:
            return f"{self.bound()}{self.mean(best):zg} in every run."
        if self.mean(best) == self.mean(others[-1]):
            return f"all have the same mean, {self.bound()}{self.mean(best):z.3g}."

        opening = f"{_named([best])} does best, with {self.text(best)}"
        lead = "its lead"
        if self.bound():
            extreme = "most" if self.metric.better > 0 else "least"
            opening = f"the search found the {extreme} for {_named([best])}, with {self.text(best)}"
            lead = "its lead in what the search found"
        if len(self.known(best)) < 2:
            return f"{opening}, but one independent run can't tell that from luck."
        close = [label for label in others if not self.apart(best, label)]
        runner_up = f"{_named(others[:1])} has {self.text(others[0])}"
        if not close:
            return f"{opening}, and {lead} is clear. Next, {runner_up}."
        if len(close) == len(others):
            return f"{opening}, but that could be luck: {runner_up}."
        return f"{opening}, though {lead} over {_named(close)} could be luck."


def _named(labels: list[str]) -> str:
    quoted = [f"“{as_text(label)}”" for label in labels]
    if len(quoted) > MOST_NAMED:
        quoted[MOST_NAMED - 1 :] = [f"{len(quoted) - MOST_NAMED + 1} others"]
    return listing(quoted)


def _measured(metric: Metric, run: Run) -> Measurement:
    value: Any = metric.of(run)
    if isinstance(value, Measurement):
        return value
    if np.ndim(value) or isinstance(value, str):
        raise InputError(f"the metric {metric.name} must give a number, not {value!r:.60}")
    return Measurement(math.nan if value is None else float(value))
