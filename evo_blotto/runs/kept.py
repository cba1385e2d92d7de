"""With `keep_populations`, a run holds every generation, as the bytes of a NumPy archive each."""

import io
from itertools import pairwise
from typing import Any

import numpy as np

from evo_blotto.core.individual import Population, encoding_of, example_of, side_of
from evo_blotto.core.run_log import Generation
from evo_blotto.engine import checkpoint
from evo_blotto.numerics.arrays import Array
from evo_blotto.runs.plan import ENDLESS
from evo_blotto.settings import InputError

#: All of it is in memory, and in every checkpoint.
MOST_MEGABYTES = 500


class KeptPopulations:
    def __init__(self) -> None:
        self.generations: list[bytes] = []
        self.size = 0

    def add(self, generation: Generation, setup: dict[str, Any]) -> None:
        """Keep it, unless the run as planned would then outgrow the limit."""
        arrays: dict[str, Any] = {}
        for side, population in enumerate(generation.populations):
            encoding = encoding_of(population)
            for name, array in checkpoint.pack(population, with_results=False).items():
                arrays[f"{side}.{name}"] = encoding.for_the_checkpoint(array)
        content = io.BytesIO()
        np.savez(content, allow_pickle=False, **arrays)
        packed = content.getvalue()

        has_no_known_end = setup["budget"] or setup["generations"] == ENDLESS
        to_come = 1 if has_no_known_end else setup["generations"] + 1 - generation.number
        room = (MOST_MEGABYTES * 10**6 - self.size) // len(packed)
        if to_come > room:
            raise InputError(
                f"keep_populations holds at most {MOST_MEGABYTES} MB, which this run would pass in "
                f"generation {generation.number + room:,}. Give fewer generations or a smaller size"
            )
        self.generations.append(packed)
        self.size += len(packed)

    def population(self, number: int, like: Population) -> list[Any]:
        """Return that generation of the side that `like` is a population of."""
        side = side_of(like)
        encoding = encoding_of(like)
        with np.load(io.BytesIO(self.generations[number]), allow_pickle=False) as saved:
            arrays = {
                name.partition(".")[2]: encoding.from_the_checkpoint(saved[name])
                for name in saved
                if name.startswith(f"{side}.")
            }
        example = example_of(like) if encoding.is_flat else None
        return checkpoint.members_of(arrays, side, encoding, example)

    def as_arrays(self, last: int) -> dict[str, Array]:
        """Return the generations up to that one for the checkpoint, or nothing if none is kept."""
        generations = self.generations[: last + 1]
        if not generations:
            return {}
        content = np.frombuffer(b"".join(generations), np.uint8)
        return {"kept": content, "kept_starts": np.cumsum([0, *map(len, generations)])}

    def restore(self, saved: Any) -> None:
        if "kept" in saved:
            content = saved["kept"]
            spans = pairwise(saved["kept_starts"].tolist())
            self.generations = [content[start:stop].tobytes() for start, stop in spans]
            self.size = len(content)
