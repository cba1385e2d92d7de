"""A user's game as the engine sees it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from evo_blotto.core.game import Game, RealGenes
from evo_blotto.core.individual import Genome, Individual
from evo_blotto.core.limits import MOST_SIZE, Limits
from evo_blotto.core.view import View
from evo_blotto.games.own.genes import Genes
from evo_blotto.games.own.measuring import OwnMeasuring
from evo_blotto.games.own.rules import Rules
from evo_blotto.games.scripted.matches import ScriptedMatches
from evo_blotto.games.scripted.payoffs import ScriptedZeroSum, round_robin_for
from evo_blotto.games.scripted.play import Play
from evo_blotto.numerics.arrays import Array, Pairs
from evo_blotto.settings import InputError
from evo_blotto.wording import counted


class Own(Game):
    name = "own"
    rules: Rules
    zero_sum: ScriptedZeroSum
    script: ScriptedMatches

    def __init__(self, rules: Rules, functions: dict[str, Any], most_size: int = MOST_SIZE) -> None:
        super().__init__(rules, sides=2 if rules.enemy_genome else 1)
        self.genes = Genes(rules, functions)
        play = _play(functions["play"], rules, self.genes) if "play" in functions else None
        self.script = ScriptedMatches(play, self.genes, self.sides, rules.luck, functions)
        for name, opponent in (rules.opponents or {}).items():
            is_genome = isinstance(opponent, list)
            self.script.opponents[-1][name] = (
                opponent if is_genome else self.genes.named(name, opponent)
            )

        self.view = OwnView(rules)
        self.limits = Limits(len(rules.genome), most_size)
        self.zero_sum = ScriptedZeroSum(self.script, rules.stakes)
        self.round_robin = round_robin_for(self.script, self.zero_sum.earnings)
        self.measuring = OwnMeasuring(self.zero_sum, self.genes)
        if self.genes.are_real():
            self.real_genes = RealGenes([_half_widths(bounds) for bounds in self.genes.bounds])

    def random_genome(self, side: int) -> Genome:
        return self.genes.random_genome(side)

    def repair(self, individual: Individual) -> None:
        individual[:] = self.genes.legal(individual, individual.side)

    def earnings(self, first: Array, second: Array, pairs: Pairs, seed: int) -> tuple[Array, int]:
        return self.zero_sum.earnings(first, second, pairs, seed)

    def span(self, side: int) -> float:
        return sum(high - low for low, high in self.genes.bounds[side]) or 1


def _play(function: Callable[..., Any], rules: Rules, genes: Genes) -> Play:
    """A compiled function is given arrays, unless it turns out to be written for lists."""
    play = Play(function, rules.stakes)
    if not play.is_compiled:
        return play
    tests = ScriptedMatches(play, genes, len(genes.bounds), rules.luck, {})
    try:
        on_arrays, has_luck = tests.test_matches()
    except InputError:
        return play.for_lists()
    if has_luck and not rules.luck:
        raise InputError(
            "play draws random numbers, so set luck to the matches that a pairing gets"
        )
    if has_luck:
        return play

    # `first + second` joins two lists, and adds two arrays.
    tests.play = Play(play.function.py_func, rules.stakes)  # type: ignore[attr-defined]
    with suppress(InputError):
        on_lists, _ = tests.test_matches()
        if not np.allclose(on_lists, on_arrays):
            return play.for_lists()
    return play


def _half_widths(bounds: Sequence[tuple[float, float]]) -> list[float]:
    return [(high - low) / 2 or 1 for low, high in bounds]


class OwnView(View):
    rules: Rules

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self.title = rules.name

    def describe(self) -> str:
        rules = self.rules
        if rules.enemy_genome:
            genes = f"{len(rules.genome):,} against {len(rules.enemy_genome):,} genes"
            seats = "Each side has its own seat."
        else:
            genes = counted(len(rules.genome), "gene")
            seats = "Each pair plays from both seats."
        sentences = f"The rules are a Python function of {genes}. {seats}"
        if rules.stakes != 1:
            sentences += f" Payoffs are shares of the stakes, {rules.stakes:g}."
        return sentences
