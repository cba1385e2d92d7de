"""Calling a user's `play`: seeded, checked, and from both seats."""

import hashlib
import math
import threading
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np

from evo_blotto.core.individual import Genome
from evo_blotto.core.seeds import seeded, states
from evo_blotto.core.zero_sum import ZeroSum
from evo_blotto.games.own.genes import Genes
from evo_blotto.games.own.rules import Rules
from evo_blotto.numerics.arrays import Array, Pairs
from evo_blotto.settings import InputError

Play = Callable[[Genome, Genome], float]
# Not the run's own lock, which a `map` on threads would wait for in vain.
PLAYING = threading.RLock()
#: The behaviours that this process has seen for itself.
_tested: set[str] = set()


class ScriptedMatches(ZeroSum):
    """It is also the game's `Script`."""

    def __init__(self, rules: Rules, genes: Genes, functions: dict[str, Any]) -> None:
        self.rules = rules
        self.genes = genes
        self.functions = functions
        #: With one population, each pair plays from both seats.
        self.swaps_seats = not rules.enemy_genome
        self.matches_per_payoff = max(1, rules.luck) * (2 if self.swaps_seats else 1)
        if rules.luck:
            self.noise = min(0.99, 3 / math.sqrt(self.matches_per_payoff))
        #: `behaviour` as the script found it.
        self.hashed = ""

    def behaviour(self) -> str:
        if "play" not in self.functions:
            return ""
        self.hashed = self._test_matches()
        if self._test_matches() != self.hashed:
            raise InputError(
                "play or repair gave two results for the same match. For luck, draw from the "
                "global random or numpy.random and not from a generator of your own, and set the "
                "rules' luck"
            )
        _tested.add(self.hashed)
        return self.hashed

    def _test_matches(self) -> str:
        with seeded("test", turn=PLAYING):
            pairs = [(self.genes.random(0), self.genes.random(-1)) for _ in range(40)]
            payoffs = [round(self._match(first, second), 9) for first, second in pairs]
        return hashlib.sha256(repr(payoffs).encode()).hexdigest()[:12]

    def paired(self, first: Array, second: Array, pairs: Pairs, seed: int) -> Array:
        self._check_script()
        ours = [self.genes.within_bounds(genome, 0) for genome in first.tolist()]
        theirs = [self.genes.within_bounds(genome, -1) for genome in second.tolist()]
        with seeded(seed, turn=PLAYING):
            before = states()
            payoffs = [self._pairing(ours[row], theirs[column]) for row, column in pairs.T.tolist()]
            if not self.rules.luck and states() != before:
                raise InputError(
                    "play draws random numbers, so set the rules' luck to the matches that a "
                    "pairing gets"
                )
        return np.array(payoffs)

    def _check_script(self) -> None:
        if "play" not in self.functions:
            raise InputError(
                "this run's game is in its script, which a run folder doesn't hold. "
                "Run the script again"
            )
        if self.hashed and self.hashed not in _tested:
            if self._test_matches() != self.hashed:
                raise InputError(
                    "play gives other results on a worker. "
                    "Does the script's main block change a module?"
                )
            _tested.add(self.hashed)

    def _pairing(self, first: Genome, second: Genome) -> float:
        total = 0.0
        for _ in range(max(1, self.rules.luck)):
            payoff = self._match(first, second)
            if self.swaps_seats:
                payoff -= self._match(second, first)
            total += payoff
        return total / self.matches_per_payoff

    def _match(self, first: Genome, second: Genome) -> float:
        payoff = self.functions["play"](first.copy(), second.copy())
        stakes = self.rules.stakes
        is_number = isinstance(payoff, Real) and not isinstance(payoff, bool)
        if not is_number or not abs(float(payoff)) <= stakes * (1 + 1e-9):
            raise InputError(
                f"play must return a number within the rules' stakes, ±{stakes:g}, "
                f"and gave {payoff!r} for {first[:20]} against {second[:20]}"
            )
        return min(max(float(payoff) / stakes, -1), 1)
