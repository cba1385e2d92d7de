"""These settings say how to treat a `play` that is slow, flaky, or beyond the run's seed."""

from dataclasses import dataclass
from typing import Any

from evo_blotto.settings import FLAG, Settings, choice, real, setting, whole

OR_UNREPEATABLE = "If the code has luck or state that no seed reaches, give repeatable=False"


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
