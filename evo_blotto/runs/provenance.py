"""A checkpoint notes how it was made, to recognise an edited setup.json and a new machine."""

import json
import platform
import zlib
from functools import cache
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_info

from evo_blotto.runs.setup import Setup, deciding_settings, has_own_code, versions
from evo_blotto.user_code import installed_libraries

OURS = ("evo-blotto", "deap", "numpy", "numba", "highspy", "python")


class Provenance(NamedTuple):
    #: A checksum for each setting that decides the run's course.
    checksums: dict[str, int]
    #: What `libraries` gave when the latest generations were made.
    libraries: dict[str, str]
    upgraded_at: int = 0


def checksums(setup: Setup) -> dict[str, int]:
    return {
        name: zlib.crc32(json.dumps(value, sort_keys=True).encode())
        for name, value in deciding_settings(setup).items()
    }


def libraries(setup: Setup) -> dict[str, str]:
    """Return the versions of all that can change a run's course from outside."""
    found = {name: versions()[name] for name in OURS}
    found |= {"processor": platform.machine(), "processor model": _processor_model()}
    if has_own_code(setup):  # It may use any of them.
        found["the set of installed libraries"] = installed_libraries()
    return found


@cache
def _processor_model() -> str:
    """OpenBLAS and NumPy pick their kernels by the model, and those round differently."""
    kernels = {each["architecture"] for each in threadpool_info() if "architecture" in each}
    instructions = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    return " ".join(map(str, [*sorted(kernels, key=str), *instructions[-1:]]))
