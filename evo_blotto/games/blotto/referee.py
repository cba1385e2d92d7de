"""Single wars, for `play`."""

from fractions import Fraction
from typing import Any

import numpy as np

from evo_blotto.core import referee
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.referee import SIDES, Player, Story, shares
from evo_blotto.games.blotto.kernel import fighting, forces, wars
from evo_blotto.games.blotto.opponents import opponents
from evo_blotto.games.blotto.rules import Rules, split_list
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError, checked, exactly, plainly, whole


class Referee(referee.Referee):
    rules: Rules
    names = ("uniform", "even", "focused")
    luck = False
    implied = ("soldiers", "enemy_soldiers", "battles")

    @staticmethod
    def literal(text: str) -> Mixture:
        numbers = [exactly(troops) for troops in split_list(text)]
        what = f"each number in {text.strip()}"
        allocation = [checked(what, plainly(number), whole(0, 10**9)) for number in numbers]
        return Mixture.of([allocation])

    def __init__(self, players: list[Player], rules: dict[str, Any]) -> None:
        battles = None
        totals: list[int | None] = []
        for player in players:
            if player.mixture is None:
                totals.append(None)
                continue
            totals.append(_total(player.label, player.mixture.genomes))
            if battles is None:
                battles = player.mixture.genomes.shape[1]
        found = {"soldiers": totals[0] or totals[1], "battles": battles}
        if "soldiers" not in rules:
            found["enemy_soldiers"] = totals[1]
        self.rules = Rules.of(found | rules)
        self.players = [
            self._checked(player, side, totals[side]) for side, player in enumerate(players)
        ]

    def _checked(self, player: Player, side: int, total: int | None) -> Player:
        if player.mixture is None:
            return player._replace(mixture=opponents(self.rules, side)[player.label])
        battles = player.mixture.genomes.shape[1]
        if battles != self.rules.battles:
            raise InputError(
                f"{player.label} has {battles} battles, and this war has {self.rules.battles}"
            )
        if total != self.rules.budgets[side]:
            raise InputError(
                f"{player.label} has {total} soldiers, "
                f"and the {SIDES[side]} side has {self.rules.budgets[side]}"
            )
        return player

    def outcomes(self, first: Array, second: Array, seed: int) -> Array:
        return shares(wars.paired(self.rules, first, second))

    def tell(self, first: Array, second: Array, seed: int) -> Story:
        sent = np.array([first, second])
        rows, won = self._battles(sent)
        columns = ["battle", "worth", *SIDES, "won by", "redeployed"]
        idle = {"worth": self.rules.weights == "equal", "redeployed": not self.rules.rf}
        shown = [i for i, column in enumerate(columns) if not idle.get(column)]
        payoff = float(wars.paired(self.rules, sent[:1], sent[1:])[0])
        return Story(
            [columns[i] for i in shown],
            [[row[i] for i in shown] for row in rows],
            self._ending(payoff, won),
            shares(payoff),
        )

    def _battles(self, sent: Array) -> tuple[list[list[str]], list[Fraction]]:
        """A row of text for each battle, and the weight that each side wins."""
        rules = self.rules
        ours, theirs = forces.exact(rules, sent).tolist()
        scales = forces.scales(rules) if rules.rf else [1] * rules.battles
        rows = []
        extra = [Fraction(0)] * 2
        won = [Fraction(0)] * 2
        for battle, weight in enumerate(rules.typed_weights):
            lead = Fraction(ours[battle] - theirs[battle], scales[battle])
            left = rules.battles - 1 - battle
            troops = [_troops(sent[side, battle], extra[side]) for side in (0, 1)]
            outcome = "tie"
            moved = ""
            if lead:
                winner = 0 if lead > 0 else 1
                outcome = f"{SIDES[winner]}, by {_number(abs(lead))}"
                won[winner] += weight
                if left:
                    share = rules.rf * abs(lead) / left
                    extra[winner] += share
                    moved = f"{_number(share)} to each battle left"
            rows.append([str(battle + 1), _number(weight), *troops, outcome, moved])
        return rows, won

    def _ending(self, payoff: float, won: list[Fraction]) -> str:
        if not payoff:
            return f"The war is a tie, {_number(won[0])} to {_number(won[1])}."
        winner = 0 if payoff > 0 else 1
        loser = 1 - winner
        score = f"{_number(won[winner])} to {_number(won[loser])}"
        ending = f"The {SIDES[winner]} side wins the war, {score}"
        if fighting.scoring(self.rules).unit > 1:
            ending += f", for a payoff of {abs(payoff):.4g}"
        return ending + "."


def _troops(sent: int, redeployed: Fraction) -> str:
    if redeployed:
        return f"{sent} + {_number(redeployed)}"
    return str(sent)


def _total(label: str, allocations: Array) -> int:
    if allocations.dtype.kind != "i" or allocations.min() < 0:
        raise InputError(f"{label} must be whole numbers of soldiers, none of them negative")
    totals = set(allocations.sum(axis=1).tolist())
    if len(totals) > 1 or 0 in totals:
        raise InputError(f"{label} must always use the same number of soldiers, and at least one")
    return totals.pop()


def _number(value: Fraction) -> str:
    return str(value) if value.denominator == 1 else f"{float(value):.6g}"
