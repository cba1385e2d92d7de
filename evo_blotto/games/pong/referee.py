"""Single matches, for `play`."""

from itertools import pairwise
from typing import Any

import numpy as np

from evo_blotto.core import referee
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.referee import SIDES, Player, Story, shares
from evo_blotto.games.pong import kernel, pictures
from evo_blotto.games.pong.game import results, winners
from evo_blotto.games.pong.match import BUILT_IN, Controller, Rally, play
from evo_blotto.games.pong.rules import Rules
from evo_blotto.numerics.arrays import Array


class Referee(referee.Referee):
    rules: Rules
    names = tuple(BUILT_IN)
    implied = ("layers", "activation", "bound")

    @staticmethod
    def literal(text: str) -> Mixture:
        return referee.json_strategy(text, "a JSON list of weights")

    def __init__(self, players: list[Player], rules: dict[str, Any]) -> None:
        self.rules = Rules.of(rules)
        # Each network keeps the shape it was bred with unless told otherwise, so runs with different layers can meet.
        self.shapes = [Rules.of((player.rules or {}) | rules) for player in players]
        self.players = [player.or_built_in(BUILT_IN) for player in players]
        for player, shape in zip(players, self.shapes):
            for genome in player.mixture.genomes if player.mixture else ():
                Controller(genome, shape)

    def describe(self) -> str:
        return str(self.rules).partition(" Networks")[0]

    def outcomes(self, first: Array, second: Array, seed: int) -> Array:
        each = np.arange(len(first))
        left, right = map(kernel.side, self.shapes, (first, second))
        return shares(winners(results(self.rules, left, right, each, each, seed + each)))

    def tell(self, first: Array, second: Array, seed: int) -> Story:
        left, right = (
            Controller(player.label if len(genome) == 1 else genome, shape)
            for player, genome, shape in zip(self.players, (first, second), self.shapes)
        )
        match = play(left, right, self.rules, seed)
        rows = []
        for number, (before, after) in enumerate(
            pairwise([Rally(0, 0, (0, 0)), *match.rallies]), 1
        ):
            winner = (
                "nobody" if before.score == after.score else SIDES[after.score[1] > before.score[1]]
            )
            counts = number, after.ticks - before.ticks, after.returns - before.returns
            rows.append([*map(str, counts), winner, "{} : {}".format(*after.score)])
        ours, theirs = match.score
        ending = f"The {SIDES[theirs > ours]} side wins" if ours != theirs else "The match is a tie"
        ending += f", {max(match.score)} to {min(match.score)}."
        replay = pictures.replay(match, "Pong", *(player.label[-24:] for player in self.players))
        return Story(
            ["rally", "ticks", "returns", "point", "score"],
            rows,
            ending,
            shares(np.sign(ours - theirs)),
            replay,
        )
