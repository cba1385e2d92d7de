"""From the game and the players as they were given, to a tournament's roster."""

import inspect
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from numbers import Number
from pathlib import Path
from typing import Any

from evo_blotto import games, simulating, toolboxes
from evo_blotto.core.game import Game
from evo_blotto.core.referee import Referee
from evo_blotto.core.simulator import Simulator
from evo_blotto.games.own.matches import Matches
from evo_blotto.games.own.play import players_taken
from evo_blotto.runs.folder import read_setup
from evo_blotto.runs.run import RecordedRun
from evo_blotto.settings import InputError, checked, choice, refuse_unknown
from evo_blotto.versus import settling
from evo_blotto.versus.plan import MOST_PLAYERS
from evo_blotto.versus.roster import MOST_LISTED, MOST_LISTED_IN_PYTHON, Roster
from evo_blotto.versus.sides import SideReader, run_folder_in
from evo_blotto.wording import shown

#: Names, each with its side.
Named = list[tuple[str, Any]]
#: Names, each with why it doesn't play.
LeftOut = list[tuple[str, str]]


def entered(
    game: Any, players: Any, rules: dict[str, Any], simulator: Simulator
) -> tuple[list[str], Roster, LeftOut]:
    """Return the players' names, their roster, and the entries that can't play."""
    if isinstance(players, Iterator):  # It is read twice.
        players = list(players)
    if isinstance(game, str):
        game = checked("game", game, choice(games.GAMES))
    elif hasattr(game, "game"):
        game = toolboxes.runnable(game, {}).game
        if rules and game.name not in games.GAMES:
            raise InputError(f"this toolbox has its own rules, so leave out {', '.join(rules)}")
    else:
        sides = [side for _, side in _named([] if players is None else players)]
        made = toolboxes.runnable(game, _seating_of(game, sides, rules), simulator)
        with simulator.dispatcher.session():
            game = simulating.fitted(made).game

    reader = SideReader(game)
    listed = _named(reader.notation.names if players is None else players)
    named, left_out = _with_folders_expanded(reader, listed, rules.get("wrapper"))
    if not isinstance(players, Mapping):
        named, left_out = _without_shared_folder(reader, named, left_out)
    names = [name for name, _ in named]
    check_enough(names, left_out)
    if reader.game in games.GAMES:
        return names, _of_a_built_in(game, reader, named, rules), left_out
    with simulating.lent(game, simulator):
        return names, _of_a_users_game(game, reader, named), left_out


def _of_a_built_in(
    game: str | Game, reader: SideReader, named: Named, rules: dict[str, Any]
) -> Roster:
    """The `rules` that are given go before those of a toolbox's game."""
    package = games.package(reader.game)
    of_a_match = package.COMMANDS.play_rules or [each.name for each in package.Rules.declared()]
    refuse_unknown(rules, list(of_a_match))
    sides = [[reader.read(given, side, name) for side in (0, 1)] for name, given in named]
    shared: dict[str, Any] = {}
    if isinstance(game, Game):
        for place, side in enumerate(sides):
            sides[place], shared = settling.under_the_rules_of(game, side)
    for name in package.Referee.overruled(rules):
        shared.pop(name, None)
    settled = settling.for_all_pairs(reader.game, sides, shared | rules)

    referees = [settling.against_itself(reader.game, side, settled) for side in sides]
    in_force = referees[0].rules.asdict()
    return Roster(
        title=reader.game,
        description=referees[0].describe(),
        rules={name: in_force[name] for name in of_a_match if name not in referees[0].personal},
        sides=sides,
        referee_for=partial(package.Referee, rules=settled),
        referees=list(referees),
        most_listed=MOST_LISTED,
    )


def _of_a_users_game(game: Game, reader: SideReader, named: Named) -> Roster:
    by_place = {}
    # Read by name, so that a function's number doesn't depend on the order of the list.
    for place, (name, given) in sorted(enumerate(named), key=lambda each: each[1][0]):
        by_side = _by_side(name, given, game.sides)
        by_place[place] = [reader.read(by_side[side], side, name) for side in game.seats]
    sides = [by_place[place] for place in range(len(named))]

    description = "Payoffs are what the script's game gives."
    if any(weight < 0 for side in game.seats for weight in game.weights(side)[:1]):
        description += " Where a fitness is minimised, their sign makes more better."
    is_fast = isinstance(game.script, Matches) and game.script.is_fast
    return Roster(
        title=game.view.title,
        description=description,
        rules={},
        sides=sides,
        referee_for=partial(Referee, game),
        referees=[Referee(game, side) for side in sides],
        most_listed=MOST_LISTED if is_fast else MOST_LISTED_IN_PYTHON,
    )


def _by_side(name: str, side: Any, sides: int) -> tuple[Any, ...]:
    if sides == 1 or isinstance(side, str | os.PathLike | RecordedRun) or callable(side):
        return (side,) * sides
    if isinstance(side, tuple) and len(side) == sides and not isinstance(side[0], Number):
        return side
    raise InputError(
        f"this game has {'two' if sides == 2 else sides} sides, and every player takes each in "
        f"turn. So {name:.40} must be a run, a run folder, or a tuple of what it plays on each side"
    )


def _seating_of(toolbox: Any, sides: list[Any], rules: dict[str, Any]) -> dict[str, Any]:
    """Return the `rules` for a plain toolbox, with the seats where those are not given.

    Those are the ones that its `play` names, or else those of the runs among the `sides`.
    """
    if isinstance(toolbox, Game):
        return rules
    if isinstance(rules.get("seats"), Number):
        return rules | {"seats": None, "players": rules["seats"]}
    of_runs = [_rules_of(side) for side in sides]
    found = {
        name: next((each[name] for each in of_runs if each.get(name)), None)
        for name in ("seats", "cooperative")
    }
    function: Any = rules.get("play", getattr(toolbox, "play", None))
    taken = None
    with suppress(TypeError, ValueError):  # It has no signature.
        taken = players_taken(inspect.signature(function))
    if "seats" in rules or hasattr(toolbox, "seats"):
        del found["seats"]
    elif taken and taken >= 2 and taken != len(found["seats"] or ()):
        found |= {"seats": None, "players": taken}
    return found | rules


def _rules_of(side: Any) -> dict[str, Any]:
    if isinstance(side, RecordedRun):
        return side.setup["rules"]
    if isinstance(side, str | os.PathLike):
        folder, _ = run_folder_in(os.fspath(side))
        if folder:
            return read_setup(Path(folder))["rules"]
    return {}


def check_enough(names: list[str], left_out: LeftOut) -> None:
    if not 2 <= len(names) <= MOST_PLAYERS:
        reasons = "".join(f"\nLeft out: {name} {reason}" for name, reason in left_out)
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


def _with_folders_expanded(reader: SideReader, named: Named, wrapper: Any) -> tuple[Named, LeftOut]:
    """Each strategy in a folder of them becomes a player. The `wrapper` may lie among those."""
    players: Named = []
    left_out: LeftOut = []
    for name, side in named:
        if reader.is_folder_of_players(side):
            folder = reader.list_folder(side)
            players += [(str(Path(name, Path(file).name)), file) for file in folder.players]
            left_out += folder.left_out
        else:
            players.append((name, side))
    if wrapper and os.path.isfile(wrapper):
        files = [side for _, side in players if reader.is_submission(side)]
        copies = [file for file in files if os.path.samefile(file, wrapper)]
        players = [each for each in players if not any(each[1] is copy for copy in copies)]
    return players, left_out


def _without_shared_folder(
    reader: SideReader, named: Named, left_out: LeftOut
) -> tuple[Named, LeftOut]:
    """Files that are handed in are named without the organiser's folder."""
    files = [name for name, side in named if reader.is_submission(side)]
    files += [name for name, _ in left_out]
    if not files:
        return named, left_out
    shared = os.path.commonpath([os.path.dirname(os.path.abspath(file)) for file in files])
    short = {file: os.path.relpath(file, shared) for file in files}
    named = [(short.get(name, name), side) for name, side in named]
    return named, [(short[name], why.replace(name, short[name])) for name, why in left_out]
