"""These say how to treat a `play` that is slow, flaky, or beyond the run's seed."""

import math
import sys
from dataclasses import dataclass
from typing import Any

from evo_blotto.settings import FLAG, InputError, Settings, choice, real, setting, whole

OR_UNREPEATABLE = "If the code has luck or state that no seed reaches, give repeatable=False"
#: Work is given up before its end once failures lead by this many standard deviations.
CLEAR = 2.5


@dataclass(frozen=True)
class Simulation(Settings):
    repeatable: bool = setting(True, "Whether the seed settles all that the code does.", FLAG)
    timeout: float | None = setting(
        None, "The seconds after which a match has failed.", real(0.001, 10**6)
    )
    retries: int = setting(0, "How often a failed match is tried again.", whole(0, 1000))
    on_failure: str = setting(
        "stop", "What follows a match that still fails.", choice(["stop", "skip"])
    )
    cache: bool = setting(False, "Whether no match is to be played twice.", FLAG)
    measure_budget: float | None = setting(
        None, "The measures' most matches, as a share of evolution's.", real(0, 10**6)
    )
    variation_threads: int | None = setting(
        None, "The calls of mate and mutate that run at once.", whole(1, 1024)
    )

    def given(self) -> dict[str, Any]:
        """Return the settings that differ from their defaults."""
        values = self.asdict()
        return {name: values[name] for name, usual, *_ in self.declared() if values[name] != usual}

    def for_a_play(self) -> list[str]:
        """Return those of the given settings that only a function `play` can follow."""
        return [name for name in self.given() if name not in ("repeatable", "variation_threads")]

    @classmethod
    def among(cls, values: dict[str, Any]) -> "Simulation":
        return cls.of({each.name: values.get(each.name) for each in cls.declared()})

    @property
    def skips(self) -> bool:
        return self.on_failure == "skip"

    @property
    def has_luck(self) -> bool:
        """Which matches fail is luck too. A cache is the user's word that there is no other."""
        return self.skips or not (self.repeatable or self.cache)

    @property
    def expects_failures(self) -> bool:
        return bool(self.timeout or self.retries or self.skips)

    @property
    def is_by_match(self) -> bool:
        """Tell whether the run's own process hands out single matches, and not blocks of them."""
        return self.expects_failures or self.cache or not self.repeatable

    @property
    def plays_tests(self) -> bool:
        """Tell whether test matches are played before the run, to learn and to hash the game."""
        return not self.is_by_match and self.measure_budget is None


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
