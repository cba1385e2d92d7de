"""Single battles and their odds, for `play`."""

from itertools import pairwise, product
from typing import Any

import numpy as np

from evo_blotto.core import referee
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.referee import SIDES, TALLY, Player, Story, shares
from evo_blotto.games.party import exact, kernel
from evo_blotto.games.party.opponents import NAMES, opponents
from evo_blotto.games.party.rules import Rules
from evo_blotto.numerics.arrays import Array


class Referee(referee.Referee):
    rules: Rules
    names = NAMES

    @staticmethod
    def literal(text: str) -> Mixture:
        return referee.json_strategy(
            text, "a matrix: rows of equally many numbers, as in [[3,1],[1,2]]"
        )

    def __init__(self, players: list[Player], rules: dict[str, Any]) -> None:
        self.rules = Rules.of(rules)
        self.players = [self._checked(player, side) for side, player in enumerate(players)]

    def _checked(self, player: Player, side: int) -> Player:
        if player.mixture is None:
            return player._replace(mixture=opponents(self.rules, side)[player.label])
        rows = [
            self.rules.matrix(each, side, player.label).ravel() for each in player.mixture.genomes
        ]
        return player._replace(mixture=Mixture(np.array(rows), player.mixture.probabilities))

    def outcomes(self, first: Array, second: Array, seed: int) -> Array:
        each = np.arange(len(first))
        won = kernel.fight(
            self.rules, first, second, np.column_stack([each, each, seed + each, each % 2]), 1
        )
        return shares(won[:, 0] - won[:, 1])

    def exact(self) -> dict[str, float]:
        pairs = list(product(*(zip(*player.mixture) for player in self.players if player.mixture)))
        exact.check_size(self.rules, len(pairs))
        by_mover = np.zeros((2, 2))
        for ((first, p), (second, q)), mover in product(pairs, (0, 1)):
            by_mover[mover] += p * q * np.array(exact.odds(self.rules, first, second, mover))
        wins, losses = by_mover.mean(axis=0)
        result = dict(zip(TALLY, (wins, abs(1 - wins - losses), losses, wins - losses)))
        return {
            key: round(float(p), 14)
            for key, p in (result | {"first_wins_moving_first": by_mover[0, 0]}).items()
        }

    def tell(self, first: Array, second: Array, seed: int) -> Story:
        rules = self.rules
        arena = kernel.arena(self.rules)
        turns = self.rules.turns(0)
        first = first.astype(np.float32)
        second = second.astype(np.float32)
        healths, totals = kernel.transcript(arena, kernel.lanes(rules), first, second, seed)
        won, lost, *scores = kernel.scored(rules, totals, 1)
        names = [
            f"{SIDES[side]} {n}" for side in (0, 1) for n in range(1, rules.shape(side)[0] + 1)
        ]
        rows = []
        for step, (before, after) in enumerate(pairwise(healths)):
            for victim in np.flatnonzero(before != after):
                side, unit = turns[step % len(turns)]
                result = (
                    "wasted: already dead"
                    if before[victim] <= 0
                    else "dies"
                    if after[victim] <= 0
                    else ""
                )
                result = result or f"health {before[victim]:g} to {after[victim]:g}"
                rows.append(
                    [
                        str(step // len(turns) + 1),
                        names[side * arena.split + unit],
                        names[victim],
                        result,
                    ]
                )
        left = int((healths[-1] > 0).sum())
        ending = (
            f"The {SIDES[int(lost)]} side wins with {left} left"
            if won or lost
            else "The battle is a tie"
        )
        ending += f". Scores: {scores[0]:.3g} and {scores[1]:.3g}."
        return Story(
            ["round", "attacker", "target", "result"], rows, ending, shares(float(won - lost))
        )
