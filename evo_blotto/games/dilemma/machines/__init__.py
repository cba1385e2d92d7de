"""State machines that are bred. Here is how one is scored against strategies that it never met."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from evo_blotto.core.individual import Genome
from evo_blotto.games.dilemma import kernel, strategies
from evo_blotto.games.dilemma.expected import expected_payouts
from evo_blotto.games.dilemma.field import Field
from evo_blotto.games.dilemma.rules import Rules
from evo_blotto.numerics.arrays import Array

#: The matches behind a score against a built-in strategy, where there is noise.
SAMPLE = 32
THE_EIGHT = kernel.machines(list(strategies.BUILT_IN.values()))


def held_out_scores(rules: Rules, field: Field, players: Sequence[Sequence[Any]]) -> list[float]:
    """Each player's expected payout per game against the held-out strategies."""
    payouts = expected_payouts(rules, players, list(field.held_out.values()))
    return payouts[:, :, 0].mean(axis=1).round(6).tolist()


def built_in_payouts(rules: Rules, genome: Genome, seed: int = 0) -> Array:
    """For each built-in strategy, the payout per game of the genome and of that strategy.

    Args:
        rules: The game's rules.
        genome: The machine.
        seed: It decides the noise.
    """
    ours = kernel.machines([genome])
    repeats = SAMPLE if rules.noise else 1
    rights = np.arange(len(THE_EIGHT.starts)).repeat(repeats)
    results = kernel.matches(rules, ours, THE_EIGHT, np.zeros_like(rights), rights, seed)
    payouts = results[:, : kernel.DEFECTIONS].reshape(-1, repeats, 2)
    return payouts.mean(axis=1) / (rules.unit * rules.games)
