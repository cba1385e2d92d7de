"""A run's randomness depends on its seed and the generation alone."""

import random
import secrets
import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from importlib import import_module
from importlib.util import module_from_spec
from typing import Any

import numpy as np

Turn = AbstractContextManager[object]
# The generators are global, so runs on different threads must take turns.
_turn = threading.RLock()


@contextmanager
def borrowed(turn: Turn = _turn) -> Iterator[None]:
    """Give the global generators back as they were.

    That is slow for NumPy's, so it is done once a run, not once a generation.
    """
    python_state = random.getstate()
    numpy_state = np.random.get_state()
    try:
        yield
    finally:
        with turn:
            random.setstate(python_state)
            np.random.set_state(numpy_state)


@contextmanager
def reseeded(*key: object, turn: Turn = _turn) -> Iterator[None]:
    """Seed the global generators, which DEAP's operators use, and keep other threads off them."""
    _keep_dask_apart()
    with turn:
        random.seed("/".join(map(str, key)))
        seed = random.getrandbits(32)
        np.random.seed(seed)
        if "numba" in sys.modules:
            _compiled_random().seed_compiled_code(seed)
        yield


@contextmanager
def seeded(*key: object, turn: Turn = _turn) -> Iterator[None]:
    """Give the block a random stream of its own, and restore the generators afterwards."""
    with turn, borrowed(turn), reseeded(*key, turn=turn):
        yield


@contextmanager
def watching_luck(seed: int) -> Iterator[list[bool]]:
    """Yield a list that gets, for each kind of generator, whether the block drew from it."""
    luck: list[bool] = []
    compiled = _compiled_random() if "numba" in sys.modules else None
    untouched = compiled.seed_compiled_code(seed % 2**32) if compiled else None
    before = states()
    yield luck
    luck.append(states() != before)
    if compiled:
        luck.append(compiled.next_draws() != untouched)


@cache
def _compiled_random() -> Any:
    """Any function of a user's may call compiled code, once Numba has been imported."""
    return import_module("evo_blotto.numerics.compiled_random")


def _keep_dask_apart() -> None:
    if "distributed" in sys.modules:
        _give_dask_its_own_random()


@cache
def _give_dask_its_own_random() -> None:
    """Dask's threads draw from `random` for their messages, in the script and on every worker."""
    assert random.__spec__ and random.__spec__.loader
    private = module_from_spec(random.__spec__)
    random.__spec__.loader.exec_module(private)
    for name, module in list(sys.modules.items()):
        if not name.startswith(("distributed.", "dask.sizeof")):
            continue
        if vars(module).get("random") is random:
            vars(module)["random"] = private
        if vars(module).get("randint") is random.randint:
            vars(module)["randint"] = private.randint


def states() -> object:
    """Return the states of the global generators, to tell whether some code draws from them."""
    _keep_dask_apart()
    _, key, *places = np.random.get_state()
    return random.getstate(), key.tobytes(), places  # type: ignore[attr-defined]


def seed_or_new(seed: int | None) -> int:
    """Return the user's seed, or else a new one that is short enough to type."""
    return secrets.randbelow(2**32) if seed is None else seed


def draw_seed() -> int:
    """Draw a seed for a batch of matches, so that their luck doesn't depend on the workers."""
    return random.getrandbits(62)
