"""Failed matches may be skipped, as long as they are not the most."""

import math
import sys
from dataclasses import dataclass

from evo_blotto.settings import InputError

#: Work is given up before its end once failures lead by this many standard deviations.
CLEAR = 2.5


class MatchFailed(InputError):
    """`play` raised an exception, gave no legal result, hung or crashed."""


@dataclass
class Tally:
    matches: int = 0
    failed: int = 0

    def add(self, matches: int, failed: int) -> None:
        self.matches += matches
        self.failed += failed

    @property
    def has_mostly_failed(self) -> bool:
        return 2 * self.failed > self.matches

    @property
    def has_clearly_failed(self) -> bool:
        return 2 * self.failed - self.matches > CLEAR * math.sqrt(self.matches)

    def error(self, first: MatchFailed | None) -> InputError:
        text = f"{self.failed:,} of {self.matches:,} matches failed, which is too many to skip"
        error = InputError(f"{text}. The first error: {first}")
        error.__cause__ = first
        return error


def tell_of_skipping(first: MatchFailed) -> None:
    print(f"Failed matches are skipped. The first error: {first}", file=sys.stderr, flush=True)
