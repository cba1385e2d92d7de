"""The players of a user's game: its fixed opponents by name, and objects in Python."""

import copy
import math
import os
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from evo_blotto.core.game import Game
from evo_blotto.core.individual import Genome, Individual
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.notation import Notation, Player
from evo_blotto.core.seeds import seeded
from evo_blotto.games.own.frozen import genes_of
from evo_blotto.games.own.matches import Matches
from evo_blotto.games.own.play import PLAYING
from evo_blotto.games.own.players import PlainPlayers
from evo_blotto.games.own.replies import OwnReplies
from evo_blotto.numerics.arrays import Array
from evo_blotto.ratings.significance import ROUNDING
from evo_blotto.settings import InputError
from evo_blotto.wording import counted, shown

#: This is `ROUNDING` for genes in single precision.
SINGLE_ROUNDING = 1e-6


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
        return self.game.replies.fixed_opponents(side) if self.game.replies else {}

    def named(self, text: str, side: int) -> Player | None:
        """Users choose these names, so a run folder may well have the same, and goes first."""
        opponents = {} if os.path.exists(text) else self._opponents(side)
        if text not in opponents:
            return None
        replies = self.game.replies
        has_a_sample = isinstance(replies, OwnReplies) and replies.uniform_is_a_sample(side)
        if text == "uniform" and has_a_sample:
            # The measures keep to one sample. Here it would pass for the strategy itself.
            return Player(text, opponents[text], sampler=partial(self._random_genomes, side))
        return Player(text, opponents[text])

    def _random_genomes(self, side: int, count: int, rng: np.random.Generator) -> Array:
        with seeded(rng.integers(2**62), turn=PLAYING):
            return np.array([self.game.random_genome(side) for _ in range(count)])

    def typed(self, text: str) -> Mixture:
        raise ValueError(text)

    def from_run(self, mixture: Mixture, side: int, label: str) -> Mixture:
        """The run may have been bred under other bounds, or with another repair."""
        for genome in mixture.genomes.tolist() if self.game.can_play else ():
            self._legal(self.game.encodings[side].presented(genome), side, label)
        return mixture

    def from_python(self, strategy: Any, side: int, label: str) -> Mixture:
        script = self.game.script
        if not isinstance(script, Matches) or not callable(strategy):
            return Mixture.of([self._legal(strategy, side, label)])
        if strategy not in self.guests:
            self.guests.append(strategy)
        name = f"guest {self.guests.index(strategy)}"
        return Mixture.of([script.players.named(name, strategy)])

    def _legal(self, given: Any, side: int, label: str) -> Genome:
        """Return its genome. A genome is legal if the game's repair leaves it as it is."""
        players = getattr(self.game.script, "players", None)
        try:
            with seeded("legal", turn=PLAYING):
                if isinstance(players, PlainPlayers):
                    return _legal_individual(players, given, side)
                return self._legal_genes(list(given) if players else np.ravel(given).tolist(), side)
        except (ValueError, TypeError, LookupError) as error:
            raise InputError(f"{label} is no legal genome: {error}") from None

    def _legal_genes(self, genes: Genome, side: int) -> Genome:
        length = len(self.game.random_genome(side))
        if len(genes) != length:
            raise ValueError(f"it has {counted(len(genes), 'gene')}, and needs {length:,}")
        if any(gene != gene for gene in genes):
            raise ValueError("a gene is not a number")
        repaired = Individual(genes, side)
        self.game.repair(repaired)
        if not _are_same(genes, repaired, ROUNDING):
            raise ValueError(f"its bounds or its repair change it to {shown(repaired)}")
        return list(repaired)


def _legal_individual(players: PlainPlayers, given: Any, side: int) -> Genome:
    codec = players.codecs[side]
    (before,) = codec.genome(codec.converted(copy.deepcopy(given)))
    (after,) = players.genome(copy.deepcopy(given), side)
    # A repair may add attributes, and only those that were given must stay.
    stored = before.stored()
    repaired = after.stored() if isinstance(stored, dict) else genes_of(after)
    tolerance = SINGLE_ROUNDING if getattr(after, "dtype", None) == np.float32 else ROUNDING
    if before != after and not _are_same(stored, repaired, tolerance):
        raise ValueError(f"repair changes it to {shown(repaired)}")
    return [after]


def _are_same(before: Any, after: Any, tolerance: float) -> bool:
    """A repair that rescales real genes moves even a legal genome by a rounding error."""
    if isinstance(before, dict) and isinstance(after, dict):
        return all(_are_same(before[key], after.get(key), tolerance) for key in before)
    if isinstance(before, list) and isinstance(after, list):
        pairs = zip(before, after)
        return len(before) == len(after) and all(_are_same(*pair, tolerance) for pair in pairs)
    if isinstance(before, Real) and isinstance(after, float):
        return math.isclose(before, after, rel_tol=tolerance)
    return before == after
