"""Between the engine's individuals, whose one gene is a text, and the user's own."""

import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np
from deap import base

from evo_blotto.core.individual import Genome, Individual, carry_history
from evo_blotto.core.seeds import seeded
from evo_blotto.core.toolbox import NamedError
from evo_blotto.games.plain.codec import Codec, as_text, genes_of
from evo_blotto.games.plain.trees import find_primitive_sets
from evo_blotto.games.scripted.matches import PLAYING
from evo_blotto.games.scripted.players import BY_NAME, Players, shown
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError


class OwnIndividuals(Players):
    """It is also the game's `Native`. Without the user's toolbox it can only show genomes."""

    def __init__(self, sides: int, user: base.Toolbox | None = None) -> None:
        super().__init__()
        #: For each side, the user's functions by alias.
        self.operators = [_operators(user, side) for side in range(sides)] if user else []
        self.codecs = [self._codec(user, side) for side in range(sides)] if user else []

    def _codec(self, user: base.Toolbox, side: int) -> Codec:
        with seeded("codec", turn=PLAYING):
            samples = [self.drawn(side) for _ in range(5)]
        if not isinstance(getattr(samples[0], "fitness", None), base.Fitness):
            raise InputError(
                "an individual needs a fitness, as from "
                'creator.create("Individual", list, fitness=creator.FitnessMax)'
            )
        psets = find_primitive_sets([*self.operators[side].values(), type(samples[0]), user], 5)
        codec = Codec(samples[0], psets)
        for sample in samples:
            with _storing():
                text = codec.encode(sample)
                if codec.encode(codec.decode(text)) != text:
                    raise ValueError("it doesn't come back the same")
        return codec

    def drawn(self, side: int) -> Any:
        if "individual" in self.operators[side]:
            return self.call("individual", side)
        return self.call("population", side, n=1)[0]

    def call(self, alias: str, side: int, *individuals: Any, **keywords: Any) -> Any:
        """Call one of the user's operators, and name it and its genomes if it fails."""
        function = self.operators[side][alias]
        try:
            return function(*individuals, **keywords)
        except Exception as error:
            fault = f"failed with {type(error).__name__}: {error}"
            raise self.error(alias, side, fault, individuals) from error

    def error(self, alias: str, side: int, fault: str, individuals: Iterable[Any]) -> InputError:
        name = getattr(self.operators[side][alias], "__name__", alias)
        bare = getattr(self.operators[side][alias], "func", None)
        on = " and ".join(shown(each) for each in individuals if hasattr(each, "fitness"))
        message = f"the {name} operator {getattr(bare, '__name__', '')} {fault}"
        return NamedError(f"{message} for {on}" if on else message)

    def genome(self, individual: Any, side: int) -> Genome:
        """The engine's genome for what one of the user's operators has made."""
        codec = self.codecs[side]
        if not isinstance(individual, codec.kind):  # Such as a plain list.
            with _storing():
                individual = codec.converted(individual)
        if "repair" in self.operators[side]:
            mended = self.call("repair", side, individual)
            if mended is not None and mended is not individual:
                individual[:] = mended[0] if isinstance(mended, tuple) else mended
        with _storing():
            return [codec.encode(individual)]

    def random_genome(self, side: int) -> Genome:
        return self.genome(self.drawn(side), side)

    def nudged(self, genome: Genome, side: int) -> Genome:
        if "mutate" not in self.operators[side]:
            return self.random_genome(side)
        (mutant,) = self.varied("mutate", side, [self.player(genome, side)])
        return self.genome(mutant, side)

    def varied(self, alias: str, side: int, individuals: list[Any]) -> Sequence[Any]:
        results = self.call(alias, side, *individuals)
        is_tuple = type(results) in (tuple, list) and len(results) == len(individuals)
        if not is_tuple or any(result is None or np.isscalar(result) for result in results):
            fault = f"must return a tuple of {len(individuals)}, as DEAP's operators do,"
            raise self.error(alias, side, fault, individuals)
        return results

    def player(self, genome: Genome, side: int) -> Any:
        return self.codecs[side].decode(genome[0])

    def numbers(self, genomes: Array, side: int) -> Array | None:
        rows = [_row_of_numbers(text) for text in genomes[:, 0].tolist()]
        if any(row is None or row.shape != rows[0].shape for row in rows):  # type: ignore[union-attr]
            return None
        return np.array(rows)

    def is_unchanged(self, player: Any, genome: Genome, side: int) -> bool:
        """Attributes don't count, so that `play` may keep a compiled tree on its individual."""
        if type(player) is np.ndarray:
            return np.array_equal(player, genes_of(genome[0]))
        codec = self.codecs[side]
        if isinstance(player, list | dict | set | array.array):
            return bool(player == codec.decode(genome[0]))
        return genes_of(codec.encode(player)) == genes_of(genome[0])

    def presented(self, genome: Genome, side: int) -> Any:
        if genome[0] in self.by_name:
            return self.by_name[genome[0]]
        return self.player(genome, side) if self.codecs else genes_of(genome[0])

    def presented_member(self, member: Individual) -> Any:
        individual = self.presented(member, member.side)
        if self.codecs:
            individual.fitness.wvalues = member.fitness.wvalues
            carry_history(member, individual)
        return individual

    def stored(self, genome: Genome) -> str:
        return genome[0]

    def from_stored(self, value: Any) -> Genome:
        return [as_text(value)]


def _operators(user: base.Toolbox, side: int) -> dict[str, Callable[..., Any]]:
    """The second side has its own individuals, and shares any operator that it lacks."""
    found = {}
    for alias in ("individual", "population", "select", "mate", "mutate", "repair"):
        is_shared = alias not in ("individual", "population")
        function = getattr(user, alias, None) if side == 0 or is_shared else None
        if side == 1:
            function = getattr(user, "enemy_" + alias, function)
        if function is not None:
            found[alias] = function
    return found


@contextmanager
def _storing() -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, SyntaxError, RecursionError) as error:
        raise NamedError(
            f"this genome can't be stored without pickle: {error}. It may hold numbers, text, "
            "lists, tuples, sets, dicts, arrays, program trees and objects made of those"
        ) from None


@lru_cache(maxsize=4096)
def _row_of_numbers(text: str) -> Array | None:
    if text.startswith(BY_NAME):
        return None
    try:
        row = np.array(genes_of(text))
    except ValueError:  # Parts of unequal length.
        return None
    return row if row.dtype.kind in "biuf" and row.ndim else None
