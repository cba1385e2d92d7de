"""Playing the sides of a user's game from Python, since the commands lack its rules."""

import copy
import os
from functools import cache
from numbers import Number
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from evo_blotto import api
from evo_blotto.core.game import Game
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.referee import Player
from evo_blotto.core.seeds import seed_or_new
from evo_blotto.games.scripted.matches import ScriptedMatches
from evo_blotto.numerics.arrays import Array, Pairs
from evo_blotto.runs.run import Run
from evo_blotto.settings import SEED, InputError, checked, whole
from evo_blotto.versus.entrants import Entrants, Meeting, fingerprint


def play(
    toolbox: Any, first: Any, second: Any, matches: int = 1, seed: int | None = None
) -> float | tuple[float, ...]:
    """The mean of what the toolbox's `play` returns for these two, in these seats.

    A side is a genome, a function, a fixed opponent's name, a run, or a run folder. A run gives its
    last champion, or a draw from its mixture for each match. FOLDER@N gives the champion of
    generation N.
    """
    game = api.runnable(toolbox, {}).game
    script = game.script
    if not isinstance(script, ScriptedMatches):
        raise InputError("this is for a game of your own. For a built-in one, use its play command")
    count = checked("matches", matches, whole(1, 10**7))
    seed = checked("seed", seed_or_new(seed), SEED)
    rng = np.random.default_rng(seed)
    reader = _Reader(game, script)
    ours = reader.mixture(first, 0, "the side in seat 1")
    theirs = reader.mixture(second, 1, "the side in seat 2")
    rows = [rng.choice(len(each.genomes), count, p=each.probabilities) for each in (ours, theirs)]
    mean = script.seated(ours.genomes, theirs.genomes, np.array(rows), seed).mean(axis=0)
    return float(mean) if mean.ndim == 0 else tuple(mean.tolist())


class _Reader:
    """Reads the sides of a user's game."""

    def __init__(self, game: Game, script: ScriptedMatches) -> None:
        self.game = game
        self.script = script
        self.load = cache(api.load)
        #: The functions among the sides, in the order in which they were read.
        self.guests: list[Any] = []

    def mixture(self, side: Any, seat: int, label: str) -> Mixture:
        seat = min(seat, self.game.sides - 1)
        opponents = self.script.opponents[seat]
        if isinstance(side, str) and side in opponents:
            return Mixture.of([opponents[side]])
        if isinstance(side, str | PathLike):
            folder = os.fspath(side)
            generation = None
            if "@" in folder and not Path(folder).exists():
                folder, _, generation = folder.rpartition("@")
            return self._of_run(self.load(folder), generation, seat, label)
        if isinstance(side, Run):
            return self._of_run(side, None, seat, label)
        if callable(side):
            if side not in self.guests:
                self.guests.append(side)
            name = f"guest {self.guests.index(side)}"
            return Mixture.of([self.script.players.named(name, side)])
        return Mixture.of([self.script.players.genome(copy.deepcopy(side), seat)])

    def _of_run(self, run: Run, generation: str | None, seat: int, label: str) -> Mixture:
        if run.game.name != self.game.name or run.sides != self.game.sides:
            raise InputError(f"{label} is a run of another game than this toolbox's")
        if generation is None:
            return run.found(seat).mixture
        number = checked("the generation", generation, whole(0, run.last.number))
        return Mixture.of(run.champions_of(seat, [number]).tolist())


class OwnMeeting(Meeting):
    def __init__(self, script: ScriptedMatches, players: list[Player], signs: Array) -> None:
        self.script = script
        self.players = players
        self.signs = signs
        self.luck = script.luck > 0

    def earnings(self, first: Array, second: Array, pairs: Pairs, seed: int) -> Array:
        returned = self.script.seated(first, second, pairs, seed)
        if returned.ndim == 1:
            returned = np.column_stack([returned, -returned])
        in_first_objective = returned.reshape(len(returned), 2, -1)[:, :, 0]
        return (in_first_objective * self.signs).T


class OwnEntrants(Entrants):
    usual_matches = 1000

    def __init__(self, game: Game, players: list[tuple[str, Any]]) -> None:
        """`players` are names with their sides."""
        assert isinstance(game.script, ScriptedMatches)
        self.script = game.script
        self.title = game.view.title
        self.rules = {}
        self.most_listed = 2_000_000 if self.script.is_fast else 100_000

        # Where a fitness is minimised, `play` gives costs.
        weights = game.rules.asdict().get("weights", [[1]])
        self.signs = np.where([weights[0][0] < 0, weights[-1][0] < 0], -1, 1)
        self.is_zero_sum = game.zero_sum is not None and self.signs[0] == self.signs[1]
        self.description = "Payoffs are what the script's play function returns."
        if self.signs.min() < 0:
            self.description += " A minimised fitness makes them costs, shown with a minus sign."

        reader = _Reader(game, self.script)
        seated = {}
        # Read by name, so that a function's number doesn't depend on the order of the list.
        for place, (name, side) in sorted(enumerate(players), key=lambda each: each[1][0]):
            by_seat = _by_seat(name, side, game.sides)
            seated[place] = [
                Player(name, reader.mixture(by_seat[seat], seat, name)) for seat in (0, 1)
            ]
        self.seated = [seated[place] for place in range(len(players))]
        self.fingerprints = [fingerprint(each) for each in self.seated]

    def meeting(self, first: int, second: int) -> Meeting:
        players = [self.seated[first][0], self.seated[second][1]]
        return OwnMeeting(self.script, players, self.signs)


def _by_seat(name: str, side: Any, sides: int) -> tuple[Any, Any]:
    if sides == 1 or isinstance(side, str | PathLike | Run):
        return side, side
    if isinstance(side, tuple) and len(side) == 2 and not isinstance(side[0], Number):
        return side
    raise InputError(
        f"this game has two sides, and every player takes both in turn. So {name:.40} must be "
        "a run, a run folder, or a tuple of what it plays in the first seat and in the second"
    )
