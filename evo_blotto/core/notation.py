"""How the players of a game are written: by name, as typed, in a file, or in Python."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.core.mixture import Mixture
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError

SIDES = ("first", "second")


class Player(NamedTuple):
    """It is a side as it was given: a mixture, or a built-in name until the rules are known."""

    label: str
    mixture: Mixture | None = None
    shuffled: bool = False
    #: The rules that a run folder or a saved mixture was made under.
    rules: dict[str, Any] | None = None
    #: It draws that many genomes, where there are too many to list and `mixture` is only a sample.
    sampler: Callable[[int, np.random.Generator], Array] | None = None

    def or_built_in(self, genomes: Mapping[str, Any]) -> "Player":
        """Return it with its mixture filled in, if it is just a name."""
        if self.mixture:
            return self
        genome = np.atleast_1d(genomes[self.label])
        return self._replace(mixture=Mixture.of([genome]))

    def draw(self, count: int, rng: np.random.Generator) -> Array:
        if self.sampler:
            return self.sampler(count, rng)
        assert self.mixture is not None
        drawn = rng.choice(self.mixture.genomes, count, p=self.mixture.probabilities)
        return rng.permuted(drawn, axis=1) if self.shuffled else drawn

    def draw_rows(self, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """Return some genomes and a row number for each draw, which spares copying them."""
        if self.sampler or self.shuffled:
            return self.draw(count, rng), np.arange(count)
        assert self.mixture is not None
        genomes, probabilities = self.mixture
        return genomes, rng.choice(len(genomes), count, p=probabilities)


class PlayerError(InputError):
    """A player that is code crashed, hung or made an illegal move."""

    def __init__(self, label: str, seat: int, reason: str) -> None:
        super().__init__(f"{label} {reason}")
        self.seat = seat
        self.reason = reason


class Notation:
    """Unless a subclass says otherwise, a strategy is typed as a JSON list of numbers."""

    #: The endings of the files that a folder of players holds, if the game takes such folders.
    suffixes: tuple[str, ...] = ()
    #: Whether a strategy can be in a file of its own.
    has_files = True
    #: How many populations a run must have had to play here, if that matters.
    sides: int | None = None
    #: What a JSON list must be, for the error.
    form = "a JSON list of weights"

    def __init__(self, names: Iterable[str] = ()) -> None:
        #: The built-in strategies.
        self.names = tuple(names)

    def names_for(self, side: int) -> tuple[str, ...]:
        return self.names

    def named(self, text: str, side: int) -> Player | None:
        """Return the built-in strategy, if this is the name of one."""
        return Player(text.lower()) if text.lower() in self.names else None

    def program(self, given: Any, label: str) -> Mixture | None:
        """Return the strategy, if the game takes players that are code and this is one."""
        return None

    def typed(self, text: str) -> Mixture:
        """Read a strategy as typed. Raise ValueError if the text is none."""
        if not text.lstrip().startswith("["):
            raise ValueError(text)
        try:
            return Mixture(np.array([json.loads(text)], float), np.ones(1))
        except (ValueError, TypeError, OverflowError, RecursionError):
            raise InputError(f"{text[:60]} must be {self.form}") from None

    def document(self, content: str, label: str) -> Mixture | None:
        """Return the strategy in a file, if that is in a format of the game's own."""
        return None

    def individuals(self, strategy: Array, genes: int) -> list[Array]:
        """Split a strategy into individuals that have that many genes."""
        return [strategy]

    def from_run(self, mixture: Mixture, side: int, label: str) -> Mixture:
        """Return a run's strategy. A built-in game's referee checks later that it is legal."""
        return mixture

    def from_python(self, strategy: Any, side: int, label: str) -> Mixture:
        """Read a strategy that is given as an object, such as a list."""
        try:
            return self.typed(json.dumps(strategy, default=lambda numbers: numbers.tolist()))
        except InputError:
            raise
        except (ValueError, TypeError, AttributeError, ArithmeticError):
            raise InputError(f"{label} is no strategy, built-in name, file or run") from None
