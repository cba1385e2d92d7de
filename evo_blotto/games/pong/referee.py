"""The referee plays single matches, for `play` and `tournament`."""

from typing import Any

import numpy as np

from evo_blotto.core.notation import SIDES, Notation, Player
from evo_blotto.core.referee import TALLY, Batch, BuiltInReferee, Story, shares
from evo_blotto.games.pong import kernel, pictures
from evo_blotto.games.pong.game import Pong, winners
from evo_blotto.games.pong.match import BUILT_IN, Controller, Rally, play
from evo_blotto.games.pong.rules import Rules
from evo_blotto.numerics.arrays import Array

NOTATION = Notation(BUILT_IN)


class Referee(BuiltInReferee):
    rules: Rules
    game: Pong
    implied = ("layers", "activation", "bound")
    personal = implied
    usual_matches = 200
    keys = (*TALLY, "first_returns", "second_returns", "first_points", "second_points")

    def __init__(self, players: list[Player], rules: dict[str, Any]) -> None:
        game = Pong(Rules.of(rules))
        # Unless told otherwise each network keeps its own shape, so that any two runs can meet.
        game.shapes = [Rules.of((player.rules or {}) | rules) for player in players]
        for player, shape in zip(players, game.shapes):
            if player.mixture:
                for genome in player.mixture.genomes:
                    Controller(genome, shape)  # Refuses weights that don't fit.
        self.seat(game, [player.or_built_in(BUILT_IN) for player in players])

    def describe(self) -> str:
        return str(self.rules).partition(" Networks")[0]

    def figures(self, batch: Batch) -> Array:
        played = self.game.counts(*batch)
        returns = played[:, kernel.RETURNS : kernel.RETURNS + 2]
        points = played[:, kernel.POINTS : kernel.POINTS + 2]
        return np.vstack([shares(winners(played)), returns.T, points.T])

    def reported(self, means: dict[str, float]) -> dict[str, Any]:
        """Returns become a share of all balls that reached the side, or None if none did."""
        reported: dict[str, Any] = {key: means[key] for key in TALLY}
        for side, rival in (SIDES, SIDES[::-1]):
            returned = means[f"{side}_returns"]
            balls = returned + means[f"{rival}_points"]
            reported[f"{side}_returns"] = returned / balls if balls else None
        return reported

    def tell(self, first: Array, second: Array, seed: int) -> Story:
        match = play(self._controller(0, first), self._controller(1, second), self.rules, seed)
        ours, theirs = match.score
        winner = _leader(ours, theirs)
        verdict = f"The {winner} side wins" if winner else "The match is a tie"
        ending = f"{verdict}, {max(match.score)} to {min(match.score)}."
        left, right = [player.label[-24:] for player in self.players]
        replay = pictures.replay(match, "Pong", left, right)
        columns = ["rally", "ticks", "returns", "point", "score"]
        outcome = np.append(shares(np.sign(ours - theirs)), [*match.returns, ours, theirs])
        return Story(columns, _rows(match.rallies), ending, outcome, replay)

    def _controller(self, side: int, genome: Array) -> Controller:
        is_built_in = len(genome) == 1
        strategy = self.players[side].label if is_built_in else genome
        return Controller(strategy, self.game.shapes[side])


def _leader(first: int, second: int) -> str | None:
    if first == second:
        return None
    return SIDES[0] if first > second else SIDES[1]


def _rows(rallies: list[Rally]) -> list[list[str]]:
    rows = []
    before = Rally(ticks=0, returns=0, score=(0, 0))
    for number, after in enumerate(rallies, 1):
        ticks = after.ticks - before.ticks
        returns = after.returns - before.returns
        ours, theirs = after.score
        winner = _leader(ours - before.score[0], theirs - before.score[1]) or "nobody"
        rows.append([str(number), str(ticks), str(returns), winner, f"{ours} : {theirs}"])
        before = after
    return rows
