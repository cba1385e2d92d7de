"""Between the engine's individuals, whose one gene is a frozen value, and the user's own."""

import copy
import random
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from deap import base

from evo_blotto.core.individual import Genome, Individual, carry_history
from evo_blotto.core.seeds import seeded
from evo_blotto.core.toolbox import NamedError
from evo_blotto.games.own import frozen, habits
from evo_blotto.games.own.codec import Codec
from evo_blotto.games.own.frozen import Named, Vector, genes_of
from evo_blotto.games.own.matches import PLAYING
from evo_blotto.games.own.players import Players, shown
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError

Operators = dict[str, Callable[..., Any]]
#: The aliases that say what a side's individuals are.
MAKERS = ("individual", "population", "generate", "update")
#: The random genomes of a side that show the form and the range of its genes.
SAMPLES = 30
UNSTORABLE = (ValueError, TypeError, SyntaxError, RecursionError)


class OwnIndividuals(Players):
    """It is also the game's `Native`. Without the user's operators it can only show genomes."""

    def __init__(self, operators: Sequence[Operators] = (), holders: Sequence[Any] = ()) -> None:
        """`operators` has each side's by alias. `holders` are searched for primitive sets."""
        super().__init__()
        self.operators = list(operators)
        self.habits = [habits.Habits(each) for each in operators]
        #: By side, what `generate` gave last, which `update` must get back.
        self.generated: dict[int, list[Any]] = {}
        for side, its_own in enumerate(operators):
            if "generate" in its_own:
                self.generated[side] = list(self.call("generate", side))
        #: By side, the first of those. They stand in for random ones where there are no others.
        self.first_batches = copy.deepcopy(self.generated)
        self.codecs = [self._codec(holders, side) for side in range(len(operators))]

    def __getstate__(self) -> dict[str, Any]:
        """A task needs neither a strategy's state nor its samples."""
        if not self.generated:
            return vars(self)
        return vars(self) | {"operators": [], "generated": {}, "first_batches": {}}

    def _codec(self, holders: Sequence[Any], side: int) -> Codec:
        with seeded("codec", turn=PLAYING):
            samples = [self.drawn(side) for _ in range(5)]
        if not isinstance(getattr(samples[0], "fitness", None), base.Fitness):
            raise InputError(
                "an individual needs a fitness, as from "
                'creator.create("Individual", list, fitness=creator.FitnessMax)'
            )
        psets = habits.primitive_sets([*self.operators[side].values(), type(samples[0]), *holders])
        codec = Codec(samples[0], psets)
        for sample in samples:
            try:
                value = codec.frozen(sample)
                if codec.frozen(codec.thawed(value)) != value:
                    raise ValueError("it doesn't come back the same")
            except UNSTORABLE as error:
                raise _unstorable(error) from None
        return codec

    @cached_property
    def samples(self) -> list[Array | None]:
        """For each side some random genomes as numbers, or None unless they are all vectors."""
        with seeded("samples", turn=PLAYING):
            drawn = [
                [self.random_genome(side)[0] for _ in range(SAMPLES)]
                for side in range(len(self.operators))
            ]
        return list(map(frozen.stacked, drawn))

    @property
    def has_real_genes(self) -> bool:
        """Without the script nothing is bred, so a run's breeding is taken to fit."""
        return all(each is not None and each.dtype.kind == "f" for each in self.samples)

    def drawn(self, side: int) -> Any:
        if "individual" in self.operators[side]:
            return self.call("individual", side)
        if "population" in self.operators[side]:
            return self.call("population", side, n=1)[0]
        return random.choice(self.first_batches[side])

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
        try:
            if not isinstance(individual, codec.kind):  # Such as a plain list.
                individual = codec.converted(individual)
            if "repair" in self.operators[side]:
                individual = self._repaired(individual, side)
            return [codec.frozen(individual)]
        except NamedError:
            raise
        except UNSTORABLE as error:
            raise _unstorable(error) from None

    def _repaired(self, individual: Any, side: int) -> Any:
        mended = self.call("repair", side, individual)
        if mended is not None and mended is not individual:
            individual[:] = mended[0] if isinstance(mended, tuple) else mended
        return individual

    def random_genome(self, side: int) -> Genome:
        return self.genome(self.drawn(side), side)

    def nudged(self, genome: Genome, side: int) -> Genome:
        if "mutate" not in self.operators[side]:
            return self._with_noise(genome, side)
        (mutant,) = self.varied("mutate", side, [self.player(genome, side)])
        return self.genome(mutant, side)

    def _with_noise(self, genome: Genome, side: int) -> Genome:
        """Without a mutation, real genes take a step of any size, and others are drawn anew."""
        samples = self.samples[side]
        if samples is None or samples.dtype.kind != "f" or type(genome[0]) is not Vector:
            return self.random_genome(side)
        spread = samples.std(axis=0) * 0.01 ** random.random()
        numbers = np.random.normal(genome[0].numbers(), spread).astype(genome[0].dtype)
        return self.genome(self.player([Vector.of(numbers, genome[0].type)], side), side)

    def varied(self, alias: str, side: int, individuals: list[Any]) -> Sequence[Any]:
        loses_genes = alias == "mate" and self.habits[side].swaps_views
        if loses_genes:
            individuals = list(map(habits.with_copying_slices, individuals))
        results = self.call(alias, side, *individuals)
        is_tuple = type(results) in (tuple, list) and len(results) == len(individuals)
        if not is_tuple or any(result is None or np.isscalar(result) for result in results):
            fault = f"must return a tuple of {len(individuals)}, as DEAP's operators do,"
            raise self.error(alias, side, fault, individuals)
        return list(map(habits.as_it_was, results)) if loses_genes else results

    def player(self, genome: Genome, side: int) -> Any:
        return self.codecs[side].thawed(genome[0])

    def numbers(self, genomes: Array, side: int) -> Array | None:
        genes = genomes[:, 0].tolist()
        rows = frozen.stacked(genes)
        if rows is not None or Named in map(type, genes):
            return rows
        try:  # Such as a list of lists, or of both ints and floats.
            rows = np.array([np.array(self.player([gene], side)) for gene in genes])
        except ValueError:  # Parts of unequal length.
            return None
        return rows if rows.dtype.kind in "biuf" and rows.ndim > 1 else None

    def is_unchanged(self, player: Any, genome: Genome, side: int) -> bool:
        """Attributes don't count, so that `play` may keep a compiled tree on its individual."""
        if type(player) is np.ndarray:
            return np.array_equal(player, np.array(self.player(genome, side)), equal_nan=True)
        if type(genome[0]) is Vector and isinstance(player, list | np.ndarray):
            return frozen.vector_of(player) == genome[0]
        as_it_was = self.player(genome, side)
        attributes = getattr(player, "__dict__", {})
        for name in attributes.keys() - getattr(as_it_was, "__dict__", {}).keys():
            del attributes[name]
        return genes_of(self.codecs[side].frozen(player)) == genes_of(genome[0])

    # The rest makes it the game's `Native`.

    def presented(self, genome: Genome, side: int) -> Any:
        if type(genome[0]) is Named:
            return self.by_name.get(genome[0], genome[0].name)
        return self.player(genome, side) if self.codecs else genes_of(genome[0])

    def presented_member(self, member: Individual) -> Any:
        individual = self.presented(member, member.side)
        if self.codecs:
            individual.fitness.wvalues = member.fitness.wvalues
            carry_history(member, individual)
        return individual

    def stored(self, genome: Genome) -> Any:
        return genome[0].stored()

    def from_stored(self, value: Any) -> Genome:
        return [frozen.from_stored(value)]

    def for_the_checkpoint(self, array: Any) -> Any:
        is_genomes = isinstance(array, np.ndarray) and array.dtype == object
        return frozen.for_the_checkpoint(array) if is_genomes else array

    def from_the_checkpoint(self, array: Array) -> Array:
        return frozen.from_the_checkpoint(array)


def _unstorable(error: Exception) -> NamedError:
    return NamedError(
        f"this genome can't be stored without pickle: {error}. It may hold numbers, text, "
        "lists, tuples, sets, dicts, arrays, program trees and objects made of those"
    )
