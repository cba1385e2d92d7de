"""Playing two sides of a user's game from Python, where the `play` command lacks the rules."""

import copy
import os
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from evo_blotto import api
from evo_blotto.core.game import Game
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.seeds import seed_or_new
from evo_blotto.games.scripted.matches import ScriptedMatches
from evo_blotto.runs.run import Run
from evo_blotto.settings import SEED, InputError, checked, whole


def play(
    toolbox: Any, first: Any, second: Any, matches: int = 1, seed: int | None = None
) -> float | tuple[float, ...]:
    """The mean of what the toolbox's `play` returns for these two, in these seats.

    A side is a genome, a function, a run, or a run folder. A run gives its last champion, or a draw
    from its mixture for each match. FOLDER@N gives the champion of generation N.
    """
    game = api.runnable(toolbox, {}).game
    script = game.script
    if not isinstance(script, ScriptedMatches):
        raise InputError("this is for a game of your own. For a built-in one, use its play command")
    count = checked("matches", matches, whole(1, 10**7))
    seed = checked("seed", seed_or_new(seed), SEED)
    rng = np.random.default_rng(seed)
    ours, theirs = (_mixture(game, script, each, seat) for seat, each in enumerate((first, second)))
    rows = [rng.choice(len(each.genomes), count, p=each.probabilities) for each in (ours, theirs)]
    mean = script.seated(ours.genomes, theirs.genomes, np.array(rows), seed).mean(axis=0)
    return float(mean) if mean.ndim == 0 else tuple(mean.tolist())


def _mixture(game: Game, script: ScriptedMatches, side: Any, seat: int) -> Mixture:
    seat = min(seat, game.sides - 1)
    generation = ""
    if isinstance(side, str | PathLike):
        folder = os.fspath(side)
        if "@" in folder and not Path(folder).exists():
            folder, _, generation = folder.rpartition("@")
        side = api.load(folder)
    if isinstance(side, Run):
        if side.game.name != game.name or side.sides != game.sides:
            raise InputError(f"the run in seat {seat + 1} is of another game than this toolbox")
        if not generation:
            return side.found(seat).mixture
        number = checked("the generation", generation, whole(0, side.last.number))
        return Mixture.of(side.champions_of(seat, [number]).tolist())
    if callable(side):
        return Mixture.of([script.players.named(f"guest {id(side)}", side)])
    return Mixture.of([script.players.genome(copy.deepcopy(side), seat)])
