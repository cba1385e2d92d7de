"""What a checkpoint notes, to tell an edited setup.json and an upgrade from an edited script."""

import json
import platform
import random
import zlib
from functools import cache
from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.core.seeds import seeded
from evo_blotto.runs.setup import Setup, deciding_settings


class Provenance(NamedTuple):
    #: A checksum for each setting that decides the run's course.
    settings: dict[str, int]
    #: What `libraries` gave when the latest generations were made.
    libraries: dict[str, str]
    #: The generation from which on other libraries made the run, or 0.
    since: int = 0

    @classmethod
    def of(cls, setup: Setup, since: int = 0) -> "Provenance":
        return cls(_checksums(setup), libraries(), since)

    def edited(self, setup: Setup) -> list[str]:
        """The settings that are no longer what they were."""
        now = _checksums(setup)
        return [name for name, checksum in self.settings.items() if now.get(name) != checksum]


def _checksums(setup: Setup) -> dict[str, int]:
    return {name: _checksum(value) for name, value in deciding_settings(setup).items()}


def _checksum(value: Any) -> int:
    return zlib.crc32(json.dumps(value, sort_keys=True).encode())


@cache
def libraries() -> dict[str, str]:
    """All that can change a run's course from outside."""
    versions = {name: version(name) for name in ("evo-blotto", "deap", "numpy", "numba", "highspy")}
    return versions | {
        "python": platform.python_version(),
        "processor": platform.machine(),
        "streams": _streams(),
    }


def _streams() -> str:
    """A checksum of what the random generators draw from one seed, which an upgrade may change."""
    items = list(range(40))
    chances = np.full(40, 1 / 40)
    drawn: list[Any] = []
    with seeded("streams"):
        for _ in range(5):
            drawn += [
                random.random(),
                random.gauss(0, 1),
                random.randint(1, 99),
                random.randrange(99),
                random.choice(items),
                random.sample(items, 9),
                random.choices(items, k=9),
                random.uniform(0, 9),
            ]
            random.shuffle(items)
            drawn.append(list(items))
            arrays = [
                np.random.random(9),
                np.random.normal(size=9),
                np.random.randint(99, size=9),
                np.random.multinomial(99, chances),
                np.random.dirichlet(items[:9] + np.ones(9)),
                np.random.permutation(9),
                np.random.choice(40, 9, p=chances),
                np.random.uniform(size=9),
            ]
            drawn += [array.round(9).tolist() for array in arrays]
    return f"{_checksum(drawn):08x}"
