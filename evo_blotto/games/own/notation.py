"""The players of a user's game: its fixed opponents by name, and objects in Python."""

import copy
import os
from functools import partial
from typing import Any

import numpy as np

from evo_blotto.core.game import Game
from evo_blotto.core.individual import Individual
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.notation import Notation
from evo_blotto.core.player import Player
from evo_blotto.core.seeds import seeded
from evo_blotto.games.own.matches import Matches
from evo_blotto.games.own.play import PLAYING
from evo_blotto.games.own.replies import OwnReplies
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError
from evo_blotto.wording import shown


class OwnNotation(Notation):
    has_files = False

    def __init__(self, game: Game) -> None:
        super().__init__()
        self.game = game
        self.sides = game.sides
        #: The functions among the players, in the order in which they were read.
        self.guests: list[Any] = []

    def names_for(self, side: int) -> tuple[str, ...]:
        return tuple(self._opponents(side))

    def _opponents(self, side: int) -> dict[str, Mixture]:
        return self.game.comparing.fixed_opponents(side) if self.game.comparing else {}

    def named(self, text: str, side: int) -> Player | None:
        """Users choose these names, so a run folder may well have the same, and goes first."""
        opponents = {} if os.path.exists(text) else self._opponents(side)
        if text not in opponents:
            return None
        comparing = self.game.comparing
        has_a_sample = isinstance(comparing, OwnReplies) and comparing.uniform_is_a_sample(side)
        if text == "uniform" and has_a_sample:
            # The measures keep to one sample. Here it would pass for the strategy itself.
            return Player(text, opponents[text], sampler=partial(self._random_genomes, side))
        return Player(text, opponents[text])

    def _random_genomes(self, side: int, count: int, rng: np.random.Generator) -> Array:
        with seeded(rng.integers(2**62), turn=PLAYING):
            return np.array([self.game.random_genome(side) for _ in range(count)])

    def typed(self, text: str) -> Mixture:
        raise ValueError(text)

    def from_python(self, strategy: Any, side: int, label: str) -> Mixture:
        script = self.game.script
        if not isinstance(script, Matches):
            return Mixture.of([self._legal(strategy, side, label)])
        if not callable(strategy):
            return Mixture.of([script.players.genome(copy.deepcopy(strategy), side)])
        if strategy not in self.guests:
            self.guests.append(strategy)
        name = f"guest {self.guests.index(strategy)}"
        return Mixture.of([script.players.named(name, strategy)])

    def _legal(self, genome: Any, side: int, label: str) -> list[Any]:
        genes = np.ravel(genome).tolist()
        individual = Individual(genes, side)
        try:
            with seeded("legal"):
                self.game.repair(individual)
        except (ValueError, TypeError) as error:
            raise InputError(f"{label} is no legal genome: {error}") from None
        if individual != genes:
            raise InputError(f"{label} is no legal genome. One like it is {shown(individual)}")
        return list(individual)
