"""The referee tells single wars, for `play`."""

from fractions import Fraction
from typing import Any

import numpy as np

from evo_blotto.core.notation import SIDES, Player
from evo_blotto.core.referee import TALLY, Batch, BuiltInReferee, Story
from evo_blotto.games.blotto.game import Blotto
from evo_blotto.games.blotto.kernel import forces, wars
from evo_blotto.games.blotto.kernel.rule import kernel_rule
from evo_blotto.games.blotto.named_players import named_player
from evo_blotto.games.blotto.replies.allocations import over_a_cap
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.games.blotto.scoring import FIRST_TO, IN_A_ROW
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError


class Referee(BuiltInReferee):
    rules: Rules
    keys = (*TALLY, "first_score", "second_score")
    implied = ("soldiers", "enemy_soldiers", "battles")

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
        self.releases_gil = not self.rules.own or self.rules.own.is_compiled
        seated = [self._checked(player, side, totals[side]) for side, player in enumerate(players)]
        self.seat(Blotto(self.rules), seated)

    def _checked(self, player: Player, side: int, total: int | None) -> Player:
        if player.mixture is None:
            return named_player(player.label, self.rules, side)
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
        most = player.mixture.genomes.max(axis=0)
        if player.shuffled:
            most[:] = most.max()
        fault = over_a_cap(most.tolist(), self.rules.caps)
        if fault:
            raise InputError(f"{player.label} has {fault}")
        return player

    def figures(self, batch: Batch) -> Array:
        first = batch.in_seat(0)
        second = batch.in_seat(1)
        ours = wars.paired_scores(self.rules, first, second) * float(self.rules.score_unit)
        theirs = wars.paired_scores(self.rules, second, first) * float(self.rules.score_unit)
        return np.vstack([super().figures(batch), ours, theirs])

    def tell(self, first: Array, second: Array, seed: int) -> Story:
        rules = self.rules
        rows = self._battles(np.array([first, second]))
        if (rules.scoring or rules.ties) and not rules.own:
            self._add_scores(rows, wars.running_scores(rules, first, second))
        idle = {"worth": rules.weights == "equal" or rules.own, "redeployed": not rules.rf}
        columns = [column for column in rows[0] if not idle.get(column)]
        headings = ["larger force" if rules.own and each == "won by" else each for each in columns]
        war = Batch([first[None], second[None]], np.zeros((2, 1), int), seed)
        outcome = self.figures(war)[:, 0]
        *_, payoff, ours, theirs = outcome.tolist()
        table = [[row[column] for column in columns] for row in rows]
        return Story(headings, table, self._ending(payoff, ours, theirs), outcome)

    def _battles(self, sent: Array) -> list[dict[str, str]]:
        """Return each battle's cells by their headings, as if all were fought."""
        rules = self.rules
        ours, theirs = forces.exact(rules, sent).tolist()
        scales = forces.scales(rules) if rules.rf else [1] * rules.battles
        rows = []
        extra = [Fraction(0)] * 2
        for battle, weight in enumerate(rules.typed_weights):
            lead = Fraction(ours[battle] - theirs[battle], scales[battle])
            left = rules.battles - 1 - battle
            row = {"battle": str(battle + 1), "worth": _number(weight)}
            for side, name in enumerate(SIDES):
                row[name] = _troops(sent[side, battle], extra[side])
            row |= {"won by": "tie", "redeployed": ""}
            if lead:
                winner = 0 if lead > 0 else 1
                row["won by"] = f"{SIDES[winner]}, by {_number(abs(lead))}"
                if left:
                    share = rules.rf * abs(lead) / left
                    extra[winner] += share
                    row["redeployed"] = f"{_number(share)} to each battle left"
            rows.append(row)
        return rows

    def _add_scores(self, rows: list[dict[str, str]], running: list[list[int]]) -> None:
        """Add the score after each battle, and mark the battles that come after the decision."""
        scoring = self.rules.scoring_rule
        decision = ""
        winner = ""
        run = 0
        for row, units in zip(rows, running):
            ours, theirs = (each * self.rules.score_unit for each in units)
            row["score"] = f"{_number(ours)} to {_number(theirs)}"
            if decision:
                row |= {"won by": decision, "redeployed": ""}
                continue
            earlier_winner = winner
            winner = row["won by"].partition(",")[0]
            run = run + 1 if winner == earlier_winner else 1
            if scoring.kernel == FIRST_TO and max(ours, theirs) >= scoring.goal:
                decision = "not fought"
            if scoring.kernel == IN_A_ROW and winner in SIDES and run == scoring.goal:
                decision = f"{winner}, by its run"

    def _ending(self, payoff: float, ours: float, theirs: float) -> str:
        if not payoff:
            return f"The war is a tie, {ours:z.12g} to {theirs:z.12g}."
        winner = SIDES[0] if payoff > 0 else SIDES[1]
        score = f"{max(ours, theirs):z.12g} to {min(ours, theirs):z.12g}"
        ending = f"The {winner} side wins the war, {score}"
        if kernel_rule(self.rules).unit > 1:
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
