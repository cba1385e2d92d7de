"""The entrants of a tournament in a built-in game, whose referee plays the matches."""

import json
import os
from contextlib import AbstractContextManager
from typing import Any

from evo_blotto import games
from evo_blotto.core.referee import Player, Referee
from evo_blotto.runs.run import RecordedRun
from evo_blotto.settings import InputError, refuse_unknown
from evo_blotto.versus.entrants import Entrants, fingerprint
from evo_blotto.versus.sides import Side, SideReader, inherited_rules


class BuiltInEntrants(Entrants):
    most_listed = 2_000_000

    def __init__(
        self,
        game: str,
        players: list[tuple[str, Any]],
        rules: dict[str, Any],
        of_toolbox: dict[str, Any],
    ) -> None:
        """`players` are names with their sides. `rules` go before those `of_toolbox`."""
        self.title = game
        package = games.package(game)
        of_a_match = package.COMMANDS.play_rules or [each.name for each in package.Rules.declared()]
        refuse_unknown(rules, list(of_a_match))
        self.referee_class: type[Referee] = package.Referee
        personal = self.referee_class.personal
        reader = SideReader(game)
        # A run keeps the shape of its own networks, whatever the toolbox would breed.
        shape = {name: value for name, value in of_toolbox.items() if name in personal}
        shared = {name: value for name, value in of_toolbox.items() if name not in personal}
        self.sides = [_side(reader, name, side, shape) for name, side in players]
        for name in self.referee_class.overruled(rules):
            shared.pop(name, None)
        self.settled = self._settled(shared | rules)

        # Each meets itself here, so that a player that doesn't fit is refused before any match.
        referees = [self._against_itself(side, self.settled) for side in self.sides]
        self.fingerprints = [self._fingerprint(referee) for referee in referees]
        referee = referees[0]
        self.description = referee.describe()
        in_force = referee.rules.asdict()
        self.rules = {name: in_force[name] for name in of_a_match if name not in personal}
        self.releases_gil = referee.releases_gil
        self.is_zero_sum = referee.is_zero_sum
        self.usual_matches = min(each.usual_matches for each in referees)
        self.runs_code = any(each.runs_code for each in referees)
        self.referees = referees

    def _settled(self, given: dict[str, Any]) -> dict[str, Any]:
        """The rules for all pairs. Left to itself, each pair would read its own off its players."""
        implied = self.referee_class.implied
        players = [player for side in self.sides for player in side]
        rules = inherited_rules(players, given, self.referee_class) | given
        # A built-in name fits any rules, and so tells nothing about them.
        telling = next((side for side in self.sides if side.first.mixture), self.sides[0])
        found = self._against_itself(telling, rules).rules.asdict()
        personal = self.referee_class.personal
        return {name: found[name] for name in implied if name not in personal} | rules

    def _against_itself(self, side: Side, rules: dict[str, Any]) -> Referee:
        try:
            return self.referee_class(list(side), rules)
        except InputError as error:
            if not self._fits_one_seat(side, rules):
                raise
            raise InputError(
                f"{error}. The two sides of this game differ, and every player takes both in turn. "
                "So a player must be a built-in name, or a run or a solution of this game"
            ) from None

    def _fits_one_seat(self, side: Side, rules: dict[str, Any]) -> bool:
        stand_in = Player(self.referee_class.names[0])
        for players in ([side.first, stand_in], [stand_in, side.second]):
            try:
                self.referee_class(players, rules)
            except InputError:
                continue
            return True
        return False

    def _fingerprint(self, referee: Referee) -> int:
        own_rules = referee.rules.asdict() | (referee.players[0].rules or {}) | self.settled
        return fingerprint(referee.players, [own_rules[name] for name in referee.personal])

    def check_size(self, matches: int) -> None:
        super().check_size(matches)
        with_code = [each for each in self.referees if each.runs_code]
        without = [each for each in self.referees if not each.runs_code]
        if without:
            without[0].check_size(matches)
        if with_code:
            share_with_code = 1 - (len(without) / len(self.referees)) ** 2
            with_code[0].check_size(round(matches * share_with_code))

    def in_session(self) -> AbstractContextManager[None]:
        return self.referee_class.in_session()

    def meeting(self, first: int, second: int) -> Referee:
        players = [self.sides[first].first, self.sides[second].second]
        return self.referee_class(players, self.settled)


def _side(reader: SideReader, name: str, given: Any, shape: dict[str, Any]) -> Side:
    """What a command takes as text, and from Python also a run, a genome or a function."""
    if isinstance(given, RecordedRun):
        return reader.saved(name, given.saved())
    if isinstance(given, str | os.PathLike):
        side = reader.read(os.fspath(given))
    elif program := reader.referee.program(given, name):
        side = Side.always(Player(name, program))
    else:
        try:
            text = json.dumps(given, default=lambda numbers: numbers.tolist())
            side = Side.always(Player(name, reader.referee.literal(text)))
        except InputError:
            raise
        except (ValueError, TypeError, AttributeError, ArithmeticError):
            raise InputError(f"{name} is no strategy, built-in name, file or run") from None
    return Side(*(player._replace(rules=player.rules or shape) for player in side))
