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
        return Mixture.of(
            [
                [
                    checked(f"each number in {text.strip()}", n, whole(0, 10**9))
                    for n in map(plainly, numbers)
                ]
            ]
        )

    def __init__(self, players: list[Player], rules: dict[str, Any]) -> None:
        shown = [player.mixture.genomes[0] for player in players if player.mixture is not None]
        totals = [
            None if player.mixture is None else _total(player.label, player.mixture.genomes)
            for player in players
        ]
        found = {"soldiers": totals[0] or totals[1], "battles": len(shown[0]) if shown else None}
        if "soldiers" not in rules:
            found["enemy_soldiers"] = totals[1]
        self.rules = Rules.of(found | rules)
        self.players = [
            self._checked(player, side, totals[side]) for side, player in enumerate(players)
        ]

    def _checked(self, player: Player, side: int, total: int | None) -> Player:
        if player.mixture is None:
            return player._replace(mixture=opponents(self.rules, side)[player.label])
        if (battles := player.mixture.genomes.shape[1]) != self.rules.battles:
            raise InputError(
                f"{player.label} has {battles} battles, and this war has {self.rules.battles}"
            )
        if total != self.rules.budgets[side]:
            raise InputError(
                f"{player.label} has {total} soldiers, and the {SIDES[side]} side has {self.rules.budgets[side]}"
            )
        return player

    def outcomes(self, first: Array, second: Array, seed: int) -> Array:
        return shares(wars.paired(self.rules, first, second))

    def tell(self, first: Array, second: Array, seed: int) -> Story:
        rules = self.rules
        sent = np.array([first, second])
        ours, theirs = forces.exact(rules, sent).tolist()
        scales = forces.scales(rules) if rules.rf else [1] * rules.battles
        rows = []
        extra = [Fraction(0)] * 2
        won = [Fraction(0)] * 2
        for battle, weight in enumerate(rules.typed_weights):
            lead = Fraction(ours[battle] - theirs[battle], scales[battle])
            left = rules.battles - 1 - battle
            troops = [
                f"{sent[s, battle]}" + (f" + {_number(extra[s])}" if extra[s] else "")
                for s in (0, 1)
            ]
            outcome = "tie"
            moved = ""
            if lead:
                winner = int(lead < 0)
                outcome = f"{SIDES[winner]}, by {_number(abs(lead))}"
                won[winner] += weight
                if left:
                    extra[winner] += rules.rf * abs(lead) / left
                    moved = f"{_number(rules.rf * abs(lead) / left)} to each battle left"
            rows.append([str(battle + 1), _number(weight), *troops, outcome, moved])
        columns = ["battle", "worth", *SIDES, "won by", "redeployed"]
        idle = {"worth": rules.weights == "equal", "redeployed": not rules.rf}
        shown = [i for i, column in enumerate(columns) if not idle.get(column)]
        payoff = float(wars.paired(rules, sent[:1], sent[1:])[0])
        ending = f"The {SIDES[payoff < 0]} side wins the war" if payoff else "The war is a tie"
        ending += f", {_number(won[payoff < 0])} to {_number(won[payoff >= 0])}"
        ending += (
            f", for a payoff of {abs(payoff):.4g}."
            if payoff and fighting.scoring(rules).unit > 1
            else "."
        )
        return Story(
            [columns[i] for i in shown],
            [[row[i] for i in shown] for row in rows],
            ending,
            shares(payoff),
        )


def _total(label: str, allocations: Array) -> int:
    if allocations.dtype.kind != "i" or allocations.min() < 0:
        raise InputError(f"{label} must be whole numbers of soldiers, none of them negative")
    totals = set(allocations.sum(axis=1).tolist())
    if len(totals) > 1 or 0 in totals:
        raise InputError(f"{label} must always use the same number of soldiers, and at least one")
    return totals.pop()


def _number(value: Fraction) -> str:
    return str(value) if value.denominator == 1 else f"{float(value):.6g}"
