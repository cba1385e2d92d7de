"""`play`: some matches between given sides, from Python."""

import os
from numbers import Number
from typing import Any

import numpy as np
from deap import base

from evo_blotto import games, simulating, toolboxes
from evo_blotto.core.game import Game
from evo_blotto.core.notation import Player
from evo_blotto.core.referee import Referee
from evo_blotto.core.seeds import seed_or_new
from evo_blotto.core.simulation import Tally
from evo_blotto.games.own.matches import Matches
from evo_blotto.numerics.arrays import Array
from evo_blotto.report.showing import Replays, in_notebook
from evo_blotto.settings import SEED, InputError, checked, refuse_unknown, whole
from evo_blotto.versus.settling import under_the_rules_of
from evo_blotto.versus.sides import SideReader
from evo_blotto.views.blocks import Flipbook
from evo_blotto.wording import counted


def play(
    toolbox: Any,
    first: Any,
    second: Any,
    *others: Any,
    matches: int = 1,
    seed: int | None = None,
    show: bool = True,
    wrapper: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> float | tuple[float, ...]:
    """Play these sides in these seats, and return the mean of what the game's `play` returns.

    For a built-in game or a `Game`, that is the first side's payoff if it is zero-sum, and else
    what each side scores.

    Args:
        toolbox: A game's toolbox, a plain DEAP toolbox, a list of those, or a `Game` of your own.
        first: A genome, a function, a fixed opponent's name, a run or a run folder. A run gives its
            last champion, or a draw from its mixture for each match. FOLDER@N gives the champion
            of generation N. A built-in game also takes all that its command `play` does.
        second: The same for the second seat.
        *others: The same for each further seat.
        matches: How many matches the mean is over.
        seed: It settles their luck, and is drawn at random unless given.
        show: Whether a single match is shown, where the toolbox has a `show`. It is printed, or
            in a notebook gets a player.
        wrapper: In the dilemma, the file whose `move(module, mine, theirs)` plays each Python file.
        **settings: For plain toolboxes, `play`, `seats` and `cooperative`, as for `evolve`. For
            any `play`, also `repeatable`, `timeout`, `retries`, `on_failure` and `cache`.
    """
    sides = [first, second, *others]
    if any(isinstance(side, Number) for side in others):
        raise InputError("a number is no side. Give matches= and seed= by name")
    if isinstance(toolbox, base.Toolbox) and not hasattr(toolbox, "enemy_individual") and others:
        settings.setdefault("players", len(sides))
    simulator = simulating.simulator_for(settings)
    game = toolboxes.runnable(toolbox, settings, simulator).game
    if len(sides) != len(game.seats):
        raise InputError(f"this game has {len(game.seats)} seats, and {len(sides)} sides are given")
    count = checked("matches", matches, whole(1, 10**7))
    rng = np.random.default_rng(checked("seed", seed_or_new(seed), SEED))
    reader = SideReader(game)
    players = [
        reader.read(side, game.seats[seat], f"the side in seat {seat + 1}")
        for seat, side in enumerate(sides)
    ]
    referee = _referee(game, players, {"wrapper": wrapper} if wrapper else {})
    referee.check_size(count)
    with simulating.lent(game, simulator), referee.in_session():
        if isinstance(game.script, Matches):
            results = _as_the_script_returns(game.script, referee, count, rng, show)
        else:
            results = np.vstack([referee.outcomes(batch) for batch in referee.batches(count, rng)])
            results = results[:, 0] if game.zero_sum else results
    tally = Tally(count, simulator.failed)
    if tally.has_mostly_failed:
        raise tally.error(simulator.first_error)
    mean = np.nanmean(results, axis=0)
    return float(mean) if mean.ndim == 0 else tuple(mean.tolist())


def _referee(game: Game, players: list[Player], more_rules: dict[str, Any]) -> Referee:
    if game.name not in games.GAMES:
        refuse_unknown(more_rules, ["matches", "seed", "show"])
        return Referee(game, players)
    players, rules = under_the_rules_of(game, players)
    return games.package(game.name).Referee(players, rules | more_rules)


def _as_the_script_returns(
    script: Matches, referee: Referee, count: int, rng: np.random.Generator, show: bool
) -> Array:
    results = []
    for batch in referee.batches(count, rng):
        results.append(script.played(script.seated(*batch)))
        if show and count == 1 and script.show:
            genomes = [batch.in_seat(seat)[0].tolist() for seat in range(len(batch.groups))]
            _show(script.shown(genomes, batch.seed))
    return np.concatenate(results)


def _show(book: Flipbook) -> None:
    if in_notebook():
        from IPython.display import display

        display(Replays([book._replace(title="The match")]))
        return
    texts = [frame for frame in book.frames.values() if isinstance(frame, str)]
    pictures = len(book.frames) - len(texts)
    if pictures:
        texts.append(f"The match has {counted(pictures, 'picture')}, which a notebook would show.")
    if book.caption:
        texts.append(book.caption)
    has_long_frames = any("\n" in text for text in texts)
    print(*texts, sep="\n\n" if has_long_frames else "\n")
