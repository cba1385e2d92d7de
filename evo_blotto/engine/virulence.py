"""Reduced virulence keeps a side that is far ahead within the other's reach.

It follows Cartlidge and Bullock's "Combating coevolutionary disengagement by reducing parasite
virulence" (2004).
"""

import numpy as np

from evo_blotto.core.individual import Population, assign, genomes
from evo_blotto.core.pieces import TWO_POPULATIONS, ZERO_SUM, Evaluation
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.matches import in_pairs
from evo_blotto.engine.sampled import SAMPLE, ring_of_pairs
from evo_blotto.settings import Setting, real


def reduced_virulence(
    toolbox: Toolbox, *populations: Population, sample: int = 10, virulence: float = 0.5
) -> None:
    """Everyone meets `sample` of the other side, and scores the share of those matches it wins.

    On the side that is ahead, the fittest are those who win the share `virulence` of what its best
    wins. They still tell the better opponents from the worse, which those who always win don't.
    """
    pairs = ring_of_pairs(len(populations[0]), 2, sample)
    earned = in_pairs(toolbox, genomes(populations[0]), genomes(populations[1]), pairs)
    firsts_result = (1 + np.sign(earned[:, 0] - earned[:, 1])) / 2  # A tie is half a win.
    for population, rows, results in zip(populations, pairs, (firsts_result, 1 - firsts_result)):
        shares = np.bincount(rows, results) / np.bincount(rows)
        if shares.mean() > 0.5:
            ratio = shares / shares.max() / virulence
            shares = 2 * ratio - ratio**2
        assign(population, shares.round(9))


REDUCED_VIRULENCE = Evaluation(
    reduced_virulence,
    name="reduced-virulence",
    title="reduced virulence",
    about="Everyone meets a few opponents, and on the leading side it pays to win only some.",
    needs=(ZERO_SUM, TWO_POPULATIONS),
    settings={
        "sample": SAMPLE,
        "virulence": Setting(
            "virulence", 0.5, "The share of wins that pays best on the leading side.", real(0.5, 1)
        ),
    },
    about_fitness=(
        "Fitness is the share of its matches that an individual wins. "
        "On the side that is ahead it is highest for those who win only some."
    ),
    is_linear=True,
)
