"""This module draws the players of a user's game, and turns a genome into what `play` is given."""

import copy
import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from deap import base

from evo_blotto.core.individual import Genome, set_genes
from evo_blotto.core.seeds import seeded, states
from evo_blotto.core.toolbox import call, checked_children, mended
from evo_blotto.games.own.frozen import (
    Codec,
    Named,
    Vector,
    genes_of,
    stacked,
    unstorable,
    vector_of,
)
from evo_blotto.games.own.play import PLAYING
from evo_blotto.games.own.registered import Operators
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError

#: The random genomes of a side that show the form and the range of its genes.
SAMPLES = 30


class Players(ABC):
    #: Whether each match gets copies. If not, `play` must leave its arguments as they are.
    are_copied = False

    def __init__(self) -> None:
        #: The fixed opponents that are handed to `play` as they are, such as functions.
        self.by_name: dict[Named, Any] = {}

    @abstractmethod
    def random_genome(self, side: int) -> Genome: ...

    @abstractmethod
    def mutated(self, genome: Genome, side: int) -> Genome:
        """Return a genome near this one."""

    @abstractmethod
    def child(self, parents: list[Genome], side: int) -> Genome:
        """Return a child of three parents, for the search for a reply."""

    @abstractmethod
    def genome(self, individual: Any, side: int) -> Genome:
        """Return the genome of a player that the user has given."""

    @abstractmethod
    def player(self, genome: Genome, side: int) -> Any:
        """Make a new object for `play`."""

    @abstractmethod
    def numbers(self, genomes: Array, side: int) -> Array | None:
        """Return a new array with a row for each genome, or None if they don't make one."""

    def is_unchanged(self, player: Any, genome: Genome, side: int) -> bool:
        return True

    def without_operators(self) -> "Players":
        """Return what can make players, but need not draw or vary them."""
        return self

    def named(self, name: str, opponent: Any, side: int | None = None) -> Genome:
        """Return a genome that stands for this opponent."""
        self.by_name[Named(name, side)] = opponent
        return [Named(name, side)]


class PlainPlayers(Players):
    """These are the individuals of a plain toolbox. The measures draw and mutate them from here."""

    def __init__(self, operators: Sequence[Operators] = (), psets: Sequence[Any] = ()) -> None:
        super().__init__()
        self.operators = list(operators)
        #: By side, what `generate` gave last, which `update` must get back.
        self.generated: dict[int, list[Any]] = {}
        before = states()
        for side, its_own in enumerate(operators):
            if its_own.generate:
                self.generated[side] = list(call(its_own, "generate"))
        self.ignores_the_seed = bool(self.generated) and states() == before
        #: By side, the first of those. They stand in for random ones where there are no others.
        self.first_batches = copy.deepcopy(self.generated)
        self.codecs = [self._codec(psets, side) for side in range(len(operators))]
        #: Some random genomes of each side as numbers, or None unless they are vectors.
        self.samples: list[Array | None] = []
        with seeded("samples", turn=PLAYING):
            for side, codec in enumerate(self.codecs):
                genes = [self.random_genome(side)[0] for _ in range(SAMPLES)]
                self.samples.append(stacked(genes))
                codec.example = genes[0]

    def __getstate__(self) -> dict[str, Any]:
        """A task needs neither a strategy's state nor its samples."""
        if not self.generated:
            return vars(self)
        return vars(self) | {"operators": [], "generated": {}, "first_batches": {}}

    def without_operators(self) -> Players:
        bare = PlainPlayers()
        bare.codecs = self.codecs
        bare.by_name = self.by_name
        return bare

    def _codec(self, psets: Sequence[Any], side: int) -> Codec:
        with seeded("codec", turn=PLAYING):
            samples = [self.drawn(side) for _ in range(5)]
        if not isinstance(getattr(samples[0], "fitness", None), base.Fitness):
            raise InputError(
                "an individual needs a fitness, as from "
                'creator.create("Individual", list, fitness=creator.FitnessMax)'
            )
        if "pedigree" in vars(samples[0]) and not hasattr(samples[0].pedigree, "encoding"):
            raise InputError("the engine needs an individual's attribute pedigree, so rename yours")
        codec = Codec(samples[0], psets)
        for genome in map(codec.genome, samples):
            if codec.genome(codec.individual(genome)) != genome:
                raise unstorable(ValueError("it doesn't come back the same"))
        return codec

    def drawn(self, side: int) -> Any:
        """Return a random individual, which is not repaired yet."""
        operators = self.operators[side]
        if operators.individual:
            return call(operators, "individual")
        if operators.population:
            return call(operators, "population", n=1)[0]
        return copy.deepcopy(random.choice(self.first_batches[side]))

    def genome(self, individual: Any, side: int) -> Genome:
        """The individual is repaired in place first."""
        individual = self.codecs[side].converted(individual)
        if self.operators[side].repair:
            genes = mended(individual, call(self.operators[side], "repair", individual))
            if genes is not individual:
                set_genes(individual, genes)
        return self.codecs[side].genome(individual)

    def random_genome(self, side: int) -> Genome:
        return self.genome(self.drawn(side), side)

    def mutated(self, genome: Genome, side: int) -> Genome:
        operators = self.operators[side]
        if not operators.mutate:
            return self._with_noise(genome, side)
        player = self.player(genome, side)
        (mutant,) = checked_children(
            operators, "mutate", [player], call(operators, "mutate", player)
        )
        return self.genome(mutant, side)

    def child(self, parents: list[Genome], side: int) -> Genome:
        """Only the script's own operators are sure to make genomes that its rules allow.

        Crossover would bloat genomes that vary in size, so it is kept to those that don't.
        """
        genome = parents[0]
        if self.samples[side] is not None and random.random() < 0.7:
            mated = self.mated(parents[:2], side)
            if len(self.player(mated, side)) == len(self.player(genome, side)):
                genome = mated
        is_new = genome not in parents
        return genome if is_new and random.random() < 0.5 else self.mutated(genome, side)

    def mated(self, parents: list[Genome], side: int) -> Genome:
        operators = self.operators[side]
        if not operators.mate:
            return parents[0]
        pair = [self.player(parent, side) for parent in parents]
        first, _ = checked_children(operators, "mate", pair, call(operators, "mate", *pair))
        return self.genome(first, side)

    def _with_noise(self, genome: Genome, side: int) -> Genome:
        """Without a mutation, real genes take a step of any size, and others are drawn anew."""
        samples = self.samples[side]
        if samples is None or samples.dtype.kind != "f" or type(genome[0]) is not Vector:
            return self.random_genome(side)
        spread = samples.std(axis=0) * 0.01 ** random.random()
        numbers = np.random.normal(genome[0].numbers(), spread).astype(genome[0].dtype)
        return self.genome(self.player([Vector.of(numbers, genome[0].type)], side), side)

    def player(self, genome: Genome, side: int) -> Any:
        return self.codecs[side].individual(genome)

    def numbers(self, genomes: Array, side: int) -> Array | None:
        return self.codecs[side].arrays(genomes)

    def is_unchanged(self, player: Any, genome: Genome, side: int) -> bool:
        """Attributes don't count, so that `play` may keep a compiled tree on its individual."""
        if type(player) is np.ndarray:
            return np.array_equal(player, np.array(self.player(genome, side)), equal_nan=True)
        if type(genome[0]) is Vector and isinstance(player, list | np.ndarray):
            return vector_of(player) == genome[0]
        for name in vars(player).keys() - vars(self.player(genome, side)).keys():
            del vars(player)[name]
        return genes_of(self.codecs[side].genome(player)[0]) == genes_of(genome[0])
