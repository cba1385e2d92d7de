"""The referee plays single battles and finds their odds, for `play` and `tournament`."""

from itertools import pairwise, product
from typing import Any

import numpy as np

from evo_blotto.core.mixture import Mixture
from evo_blotto.core.notation import SIDES, Notation, Player
from evo_blotto.core.referee import TALLY, BuiltInReferee, Story, shares
from evo_blotto.games.party import exact, kernel
from evo_blotto.games.party.game import Party
from evo_blotto.games.party.rules import NAMES, Rules, opponents
from evo_blotto.numerics.arrays import Array

NOTATION = Notation(NAMES)
NOTATION.form = "a matrix: rows of equally many numbers, as in [[3,1],[1,2]]"


class Referee(BuiltInReferee):
    rules: Rules
    usual_matches = 10_000

    def __init__(self, players: list[Player], rules: dict[str, Any]) -> None:
        self.rules = Rules.of(rules)
        seated = [self._checked(player, side) for side, player in enumerate(players)]
        self.seat(Party(self.rules), seated)

    def _checked(self, player: Player, side: int) -> Player:
        if player.mixture is None:
            return player._replace(mixture=opponents(self.rules, side)[player.label])
        rows = [
            self.rules.matrix(each, side, player.label).ravel() for each in player.mixture.genomes
        ]
        return player._replace(mixture=Mixture(np.array(rows), player.mixture.probabilities))

    def exact(self) -> dict[str, float]:
        # Each side's strategies, with their probabilities.
        mixtures = [player.mixture for player in self.players if player.mixture]
        choices = [zip(mixture.genomes, mixture.probabilities) for mixture in mixtures]
        pairs = list(product(*choices))
        exact.check_size(self.rules, len(pairs))

        by_mover = np.zeros((2, 2))
        for (first, first_chance), (second, second_chance) in pairs:
            for mover in (0, 1):
                odds = np.array(exact.odds(self.rules, first, second, mover))
                by_mover[mover] += first_chance * second_chance * odds
        wins, losses = by_mover.mean(axis=0)
        ties = abs(1 - wins - losses)  # Rounding can leave a hair below 0.
        result = dict(zip(TALLY, (wins, ties, losses, wins - losses)))
        result["first_wins_moving_first"] = by_mover[0, 0]
        return {key: round(float(value), 14) for key, value in result.items()}

    def tell(self, first: Array, second: Array, seed: int) -> Story:
        rules = self.rules
        first = first.astype(np.float32)
        second = second.astype(np.float32)
        arena = kernel.arena(rules)
        healths, totals = kernel.transcript(arena, kernel.lanes(rules), first, second, seed)
        won, lost, first_score, second_score = kernel.scored(rules, totals, 1)

        if won or lost:
            winner = SIDES[0] if won else SIDES[1]
            left = np.count_nonzero(healths[-1] > 0)
            verdict = f"The {winner} side wins with {left} left"
        else:
            verdict = "The battle is a tie"
        ending = f"{verdict}. Scores: {first_score:.3g} and {second_score:.3g}."
        columns = ["round", "attacker", "target", "result"]
        return Story(columns, _blows(rules, healths), ending, shares(float(won - lost)))


def _blows(rules: Rules, healths: list[Array]) -> list[list[str]]:
    """Return a row for each blow, from all health before the battle and after each turn."""
    names = []
    for side, party in zip(SIDES, rules.parties):
        names += [f"{side} {number}" for number in range(1, len(party) + 1)]
    attackers = kernel.arena(rules).turns[0]
    rows = []
    for step, (before, after) in enumerate(pairwise(healths)):
        past_rounds, turn = divmod(step, len(attackers))
        for victim in np.flatnonzero(before != after):
            result = _result(before[victim], after[victim])
            rows.append([str(past_rounds + 1), names[attackers[turn]], names[victim], result])
    return rows


def _result(before: float, after: float) -> str:
    if before <= 0:
        return "wasted: already dead"
    if after <= 0:
        return "dies"
    return f"health {before:g} to {after:g}"
