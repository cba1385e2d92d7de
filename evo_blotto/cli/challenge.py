"""The challenge command lets a person play against what evolved."""

import json
import os
from pathlib import Path
from typing import Any

import click
import numpy as np

from evo_blotto import games
from evo_blotto.cli.options import given, option, options
from evo_blotto.cli.serving import Serving, serve
from evo_blotto.core.challenge import Challenge
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.settings import SEED, InputError, refuse_unknown
from evo_blotto.text import read_text, small_enough
from evo_blotto.versus.settling import inherited_rules
from evo_blotto.wording import listing


@click.command()
@click.argument("folder")
@options(Serving)
@option("seed", "Of the opponent's draws; random unless given.", SEED)
@options(Rules, "scoring")
def challenge(folder: str, seed: int | None, **values: Any) -> None:
    """Play against what evolved, in the browser.

    FOLDER holds a run of Blotto or Pong, or a solution. FOLDER@N is that run's champion of
    generation N. A run that was scored by a file of your own needs that file again, as --scoring.
    """
    from evo_blotto.report.live.server import ChallengePage

    serving = Serving.of(given(Serving, values))
    serve(ChallengePage(against(folder, given(Rules, values), seed)), serving)


def against(folder: str, rules: dict[str, Any], seed: int | None) -> Challenge:
    from evo_blotto.versus.sides import SideReader

    name = _game_in(folder)
    playable = [each for each in games.GAMES if games.package(each).COMMANDS.challenge]
    if name not in playable:
        what = name if name in games.GAMES else "a game of your own"
        raise InputError(f"{folder} is for {what}, and only {listing(playable)} can be challenged")
    game = games.package(name)
    refuse_unknown(rules, [each.name for each in game.Rules.declared()])
    # As a Path, even a folder named 12 or even is read as a folder.
    reader = SideReader(name)
    opponent = [reader.read(Path(folder), side)._replace(label=folder) for side in (0, 1)]
    inherited = inherited_rules(opponent, rules, game.Referee)
    return game.Challenge(opponent, inherited | rules, np.random.default_rng(seed))


def _game_in(folder: str) -> Any:
    run, _, _ = folder.rpartition("@")
    files = [Path(folder, "setup.json"), Path(folder, "strategy.json"), Path(folder)]
    if run:
        files.insert(1, Path(run, "setup.json"))
    for file in files:
        if os.path.isfile(file):
            content = read_text(small_enough(file, megabytes=200))
            try:
                return json.loads(content)["game"]
            except (ValueError, LookupError, TypeError, RecursionError):
                raise InputError(f"{file} is no saved run or solution: it names no game") from None
    raise InputError(f"{folder} holds no run or solution. Make one with: evo-blotto evolve")
