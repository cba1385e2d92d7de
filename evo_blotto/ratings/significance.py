"""A measured figure with how sure it is, and the one test that tells a lead from luck."""

import math
from collections.abc import Mapping
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np

# Student's distribution, without the half second that scipy.stats takes to load.
from scipy.special import stdtr, stdtrit

from evo_blotto.numerics.arrays import Array

#: A difference is clear if its corrected p-value is below this.
LEVEL = 0.05
#: Values that differ by less than this share of their size differ by rounding alone.
ROUNDING = 1e-12


class Measurement(NamedTuple):
    """A figure is exact, an estimate with a standard error, or a lower bound, which may be both."""

    value: float
    #: It is 0 where no luck is in the figure, and NaN where one sample can't show how much.
    standard_error: float = 0.0
    degrees_of_freedom: float = math.inf
    is_lower_bound: bool = False

    @classmethod
    def mean_of(cls, samples: Array, is_lower_bound: bool = False) -> Self:
        """Return the mean of independent samples."""
        count = len(samples)
        error = samples.std(ddof=1) / math.sqrt(count) if count > 1 else math.nan
        return cls(float(samples.mean()), float(error), count - 1, is_lower_bound)

    @property
    def is_exact(self) -> bool:
        return self.standard_error == 0 and not self.is_lower_bound

    def margin_of_error(self, level: float = LEVEL) -> float:
        """Return half the width of its confidence interval, by Student's t."""
        if self.standard_error == 0:
            return 0.0
        return float(stdtrit(self.degrees_of_freedom, 1 - level / 2)) * self.standard_error

    def minus(self, other: "Measurement") -> "Measurement":
        """Return its lead over an independent figure, with Welch's degrees of freedom."""
        parts = [each for each in (self, other) if each.standard_error != 0]
        variance = sum(each.standard_error**2 for each in parts)
        spread = sum(each.standard_error**4 / max(1, each.degrees_of_freedom) for each in parts)
        degrees = variance**2 / spread if spread else math.inf
        return Measurement(self.value - other.value, math.sqrt(variance), degrees)

    def p_value(self) -> float:
        """Return the two-sided p-value of its being 0."""
        if self.standard_error == 0:
            return 0.0 if self.value else 1.0
        return float(2 * stdtr(self.degrees_of_freedom, -abs(self.value) / self.standard_error))

    def is_ahead_of(self, other: "Measurement | None" = None, level: float = LEVEL) -> bool:
        """Tell whether it is above the other, or above 0, by more than luck and rounding explain.

        Between lower bounds that says only which search found more.
        """
        other = other or Measurement(0.0)
        lead = self.minus(other)
        rounding = ROUNDING * max(abs(self.value), abs(other.value))
        return lead.value > rounding and lead.p_value() < level

    def __format__(self, spec: str) -> str:
        """It reads "0.5", "0.5 ± 0.1" or "at least 0.5"."""
        text = format(self.value, spec or "z.3g")
        if self.standard_error > 0:
            text += f" ± {self.margin_of_error():{spec.lstrip('+') or '.2g'}}"
        return f"at least {text}" if self.is_lower_bound else text


def interval(values: Array) -> tuple[Array, Array]:
    """Return the mean over the first axis, and half the width of its 95% interval by Student's t.

    One seed has no interval, so its width is NaN.

    Args:
        values: An array with a value, or a row of values, for each seed.
    """
    n = len(values)
    mean = values.mean(axis=0)
    if n < 2:
        return mean, mean * np.nan
    t = stdtrit(n - 1, 1 - LEVEL / 2)
    return mean, t * values.std(axis=0, ddof=1) / n**0.5


def clearly_positive(values: Array) -> bool:
    """Tell whether the whole interval of the mean lies above 0."""
    return len(values) > 1 and Measurement.mean_of(values).is_ahead_of()


class Difference(NamedTuple):
    """The first variant's values less the second's, seed by seed. What can't be told is NaN."""

    first: str
    second: str
    #: Those for which both have a value.
    seeds: int
    difference: float = math.nan
    #: The 95% interval of this one difference.
    low: float = math.nan
    high: float = math.nan
    #: Cohen's d: the difference in the two variants' pooled standard deviations.
    effect_size: float = math.nan
    p: float = math.nan
    #: Corrected for the number of pairs.
    p_corrected: float = math.nan

    @property
    def is_clear(self) -> bool:
        return self.p_corrected < LEVEL


def all_pairs(values: Mapping[str, Array]) -> list[Difference]:
    """`values` has each variant's, in the order of their seeds."""
    pairs = [_difference(first, second, values) for first, second in combinations(values, 2)]
    corrected = holm(np.array([pair.p for pair in pairs])).tolist()
    return [pair._replace(p_corrected=p) for pair, p in zip(pairs, corrected)]


def _difference(first: str, second: str, values: Mapping[str, Array]) -> Difference:
    """Compare them by a two-sided t-test that is paired by seed."""
    known = np.isfinite(values[first]) & np.isfinite(values[second])
    ours = values[first][known]
    theirs = values[second][known]
    seeds = len(ours)
    if seeds == 0:
        return Difference(first, second, seeds)
    dust = ROUNDING * np.abs([ours, theirs]).max()
    gaps = np.where(np.abs(ours - theirs) > dust, ours - theirs, 0)
    mean, half = map(float, interval(gaps))
    if seeds == 1:
        return Difference(first, second, seeds, mean)

    if np.ptp(gaps) > dust:
        p = Measurement.mean_of(gaps).p_value()
    else:
        # Here t would be infinite even for two seeds, so this is the sign test's value.
        p = 2.0 ** (1 - seeds) if mean else 1.0

    pooled = math.sqrt((ours.var(ddof=1) + theirs.var(ddof=1)) / 2)
    effect_size = mean / pooled if pooled > dust else math.nan
    return Difference(first, second, seeds, mean, mean - half, mean + half, effect_size, p)


def holm(p_values: Array) -> Array:
    """Apply Holm's correction (1979), which keeps the chance of any false finding within the level.

    The smallest of m values is multiplied by m, the next by m - 1, and so on, keeping their order.
    """
    tests = np.isfinite(p_values).sum()
    order = np.argsort(p_values)[:tests]  # NaN sorts last.
    scaled = p_values[order] * np.arange(tests, 0, -1)
    corrected = np.full(len(p_values), np.nan)
    corrected[order] = np.maximum.accumulate(scaled).clip(max=1)
    return corrected
