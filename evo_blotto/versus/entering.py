"""From the game and the players as they were given, to a tournament's entrants."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from evo_blotto import games, toolboxes
from evo_blotto.games.own.players import shown
from evo_blotto.runs.run import RecordedRun
from evo_blotto.settings import InputError, checked, choice
from evo_blotto.versus.built_in import BuiltInEntrants
from evo_blotto.versus.entrants import Entrants
from evo_blotto.versus.from_python import GameEntrants, seating_of
from evo_blotto.versus.plan import MOST_PLAYERS
from evo_blotto.versus.sides import SideReader

#: Names, each with its side.
Named = list[tuple[str, Any]]
#: Names, each with why it doesn't play.
LeftOut = list[tuple[str, str]]


class Entered(NamedTuple):
    names: list[str]
    entrants: Entrants
    left_out: LeftOut


def entered(game: Any, players: Any, rules: dict[str, Any]) -> Entered:
    of_toolbox = {}
    if isinstance(players, Iterator):  # It is read twice.
        players = list(players)
    if isinstance(game, str):
        name = checked("game", game, choice(games.GAMES))
    else:
        is_plain = not hasattr(game, "game")
        named = _named([] if players is None else players)
        settings = seating_of(game, [side for _, side in named], rules) if is_plain else {}
        played = toolboxes.runnable(game, settings).game
        if played.name not in games.GAMES:
            if rules and not is_plain:
                raise InputError(f"this toolbox has its own rules, so leave out {', '.join(rules)}")
            names = [name for name, _ in named]
            check_enough(names, [])
            return Entered(names, GameEntrants(played, named), [])
        name = played.name
        of_toolbox = played.rules.pick(*played.rules.asdict())

    reader = SideReader(name)
    named, left_out = _unfolded(
        reader, _named(reader.referee.names if players is None else players)
    )
    names = [name for name, _ in named]
    check_enough(names, left_out)
    return Entered(names, BuiltInEntrants(name, named, rules, of_toolbox), left_out)


def check_enough(names: list[str], left_out: LeftOut) -> None:
    if not 2 <= len(names) <= MOST_PLAYERS:
        reasons = "".join(f". Left out: {name} {reason}" for name, reason in left_out)
        raise InputError(
            f"a tournament takes from 2 to {MOST_PLAYERS} players, not {len(names):,}{reasons}"
        )


def _named(players: Any) -> Named:
    if isinstance(players, Mapping):
        return [(str(name), side) for name, side in players.items()]
    if not isinstance(players, Iterable) or isinstance(players, str):
        raise InputError("players must be a list of sides, or a dict of them by name")
    named: Named = []
    for place, side in enumerate(players, 1):
        name = _name_of(side, place)
        # Unlike two equal texts, two functions of one name may play differently.
        is_code = callable(side) or hasattr(side, "strategy")
        if is_code and any(name == earlier for earlier, _ in named):
            name += f" ({place})"
        named.append((name, side))
    return named


def _name_of(side: Any, place: int) -> str:
    if isinstance(side, RecordedRun):
        return str(side.out or f"run {place}")
    return os.fspath(side) if isinstance(side, str | os.PathLike) else shown(side)


def _unfolded(reader: SideReader, named: Named) -> tuple[Named, LeftOut]:
    """With a player for each strategy in a folder of them."""
    players: Named = []
    left_out: LeftOut = []
    for name, side in named:
        if reader.is_folder_of_players(side):
            folder = reader.unfolded(side)
            players += [(str(Path(name, Path(file).name)), file) for file in folder.players]
            left_out += folder.left_out
        else:
            players.append((name, side))
    return players, left_out
