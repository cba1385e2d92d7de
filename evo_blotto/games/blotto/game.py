"""This is Colonel Blotto as the engine sees it."""

import hashlib
from collections.abc import Callable
from typing import Any

import numpy as np

from evo_blotto.core.game import Game, Symmetry
from evo_blotto.core.individual import Genome, Individual
from evo_blotto.core.limits import MOST_SIZE, Limits
from evo_blotto.core.seeds import seeded
from evo_blotto.games.blotto import operators
from evo_blotto.games.blotto.best_replies import BlottoReplies, ShuffledReplies, ValueBounds
from evo_blotto.games.blotto.kernel import own as own_wars
from evo_blotto.games.blotto.kernel import shuffled
from evo_blotto.games.blotto.own_score import OwnScore
from evo_blotto.games.blotto.payoffs import ShuffledWars, Wars, wars_under
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.games.blotto.view import BlottoView
from evo_blotto.numerics.arrays import Array, Lineups


class Blotto(Game):
    name = "blotto"
    rules: Rules
    payoffs: Wars
    replies: BlottoReplies

    def __init__(self, rules: Rules, value_bounds: ValueBounds | None = None) -> None:
        """The solver needs the game, so its `value_bounds` are handed in and not imported."""
        super().__init__(rules, sides=2 if rules.enemy_soldiers else 1)
        self.budgets = rules.budgets
        self.view = BlottoView(rules, self.shuffled)
        self.spans = [2 * budget for budget in self.budgets]
        self.limits = Limits(rules.battles, MOST_SIZE if rules.own else 10**6)
        self.payoffs = ShuffledWars(rules) if self.shuffled else wars_under(rules)
        self.replies = (ShuffledReplies if self.shuffled else BlottoReplies)(self, value_bounds)
        if rules.own:
            self.script = ScoreScript(self, rules.own)
        if not self.shuffled and can_shuffle(rules):
            reduced = ShuffledBlotto(rules, value_bounds)
            self.symmetry = Symmetry(reduced, reduced.replies.canonical)

    def random_genome(self, side: int) -> Genome:
        return operators.random_allocation(self.budgets[side], self.rules.battles, self.rules.caps)

    def repair(self, individual: Individual) -> None:
        soldiers = self.budgets[individual.side]
        operators.repair(individual, soldiers, self.rules.battles, self.rules.caps)

    def outcomes(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        return self.payoffs.outcomes(groups, lineups, seed)


class ShuffledBlotto(Blotto):
    """Where order doesn't matter, this game plays each allocation in a random order."""

    shuffled = True


class ScoreScript:
    """It lets a saved run recognise a user's scoring rule, without holding its code."""

    def __init__(self, game: Blotto, own: OwnScore) -> None:
        self.game = game
        self.own = own
        self.can_play = own.function is not None
        self.data_files = own.data_files

    @property
    def functions(self) -> dict[str, Callable[..., Any]]:
        return {"score": self.own.loaded()}

    def behaviour(self) -> str:
        with seeded("test wars"):
            armies = [self.game.random_genome(side) for side in (0, -1) * 6]
        table = own_wars.scores(self.own, np.array(armies), np.array(armies), 1)
        scores = [f"{score:.9g}" for score in table.ravel().tolist()]
        return hashlib.sha256(" ".join([*scores, self.own.checksum]).encode()).hexdigest()[:16]

    def check_repeatable(self) -> None:
        """The rule is checked whenever it plays."""


def can_shuffle(rules: Rules) -> bool:
    return not rules.order_matters and rules.battles <= shuffled.MOST_BATTLES


def smallest_game(rules: Rules) -> Blotto:
    return ShuffledBlotto(rules) if can_shuffle(rules) else Blotto(rules)
