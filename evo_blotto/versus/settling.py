"""Settling a built-in game's rules, from those that are given and those that its players bring."""

from typing import Any

from evo_blotto import games
from evo_blotto.core.game import Game
from evo_blotto.core.notation import Player
from evo_blotto.core.referee import BuiltInReferee
from evo_blotto.settings import InputError


def inherited_rules(
    players: list[Player], rules: dict[str, Any], referee: type[BuiltInReferee]
) -> dict[str, Any]:
    """Return the rules that the players were made under, for whatever the user left open."""
    inherited: dict[str, Any] = {}
    sources: dict[str, str] = {}
    for player in players:
        for name, value in (player.rules or {}).items():
            if name in rules or name in referee.implied or name in referee.overruled(rules):
                continue
            earlier = inherited.setdefault(name, value)
            source = sources.setdefault(name, player.label)
            if earlier != value:
                option = "--" + name.replace("_", "-")
                raise InputError(
                    f"{source} and {player.label} were made for {name} {earlier} and {value}. "
                    f"Choose with {option}"
                )
    return inherited


def under_the_rules_of(game: Game, players: list[Player]) -> tuple[list[Player], dict[str, Any]]:
    """Return the players for a toolbox's game, and the rules that they share.

    A run keeps the shape of its own networks. Any other player gets the game's.
    """
    rules = game.rules.pick(*game.rules.asdict())
    referee = games.package(game.name).Referee
    shape = {name: rules.pop(name) for name in referee.personal}
    for name in referee.shorthands:
        del rules[name]
    return [player._replace(rules=player.rules or shape) for player in players], rules


def for_all_pairs(game: str, sides: list[list[Player]], given: dict[str, Any]) -> dict[str, Any]:
    """Settle a tournament's rules. Left to itself, each pair would infer its own."""
    referee = games.package(game).Referee
    players = [player for side in sides for player in side]
    rules = inherited_rules(players, given, referee) | given
    # A built-in name fits any rules, and so tells nothing about them.
    example = next((side for side in sides if side[0].mixture), sides[0])
    found = against_itself(game, example, rules).rules.asdict()
    return {name: found[name] for name in referee.implied if name not in referee.personal} | rules


def against_itself(game: str, side: list[Player], rules: dict[str, Any]) -> BuiltInReferee:
    """This refuses a player that doesn't fit both seats."""
    try:
        return games.package(game).Referee(side, rules)
    except InputError as error:
        if not _fits_one_seat(game, side, rules):
            raise
        raise InputError(
            f"{error}. The two sides of this game differ, and every player takes both in turn. "
            "So a player must be a built-in name, or a run or a solution of this game"
        ) from None


def _fits_one_seat(game: str, side: list[Player], rules: dict[str, Any]) -> bool:
    package = games.package(game)
    placeholder = Player(package.NOTATION.names[0])
    for players in ([side[0], placeholder], [placeholder, side[1]]):
        try:
            package.Referee(players, rules)
        except InputError:
            continue
        return True
    return False
