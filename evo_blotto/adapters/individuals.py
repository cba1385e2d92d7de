"""The individuals of an adapter's plain DEAP toolbox, and the way back from its run."""

import random
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from deap import base, tools

from evo_blotto.core.toolbox import alias_of
from evo_blotto.report.run.result import Run
from evo_blotto.settings import InputError


class Most(base.Fitness):
    weights = (1.0,)


class Genes(list[Any]):
    """A policy's genome."""

    def __init__(self, genes: Iterable[Any] = ()) -> None:
        super().__init__(genes)
        self.fitness = Most()


def toolbox_of_weights(genes: Sequence[int]) -> base.Toolbox:
    """It lacks a `play`. `genes` has the length of each population's genomes."""
    plain = base.Toolbox()
    for side, count in enumerate(genes):
        plain.register(alias_of("individual", side), random_weights, count)
    plain.register("mate", tools.cxTwoPoint)
    plain.register("mutate", perturb, sigma=0.5, share=0.1)
    return plain


def random_weights(genes: int) -> Genes:
    return Genes(np.random.normal(0, 0.5, genes).round(4).tolist())


def perturb(weights: Genes, sigma: float, share: float) -> tuple[Genes]:
    """Gaussian mutation. Four decimals keep the run folder small."""
    steps = np.random.normal(0, sigma, len(weights)) * (np.random.random(len(weights)) < share)
    weights[:] = (weights + steps).round(4).tolist()
    return (weights,)


def toolbox_of_tables(counts: Sequence[list[int]]) -> base.Toolbox:
    """It lacks a `play`. `counts` has, for each population and gene, how many moves there are."""
    plain = base.Toolbox()
    for side, its_counts in enumerate(counts):
        plain.register(alias_of("individual", side), random_table, its_counts)
        plain.register(alias_of("mutate", side), change_a_move, counts=its_counts)
    plain.register("mate", tools.cxUniform, indpb=0.5)
    return plain


def random_table(counts: list[int]) -> Genes:
    return Genes(np.random.randint(counts).tolist())


def change_a_move(table: list[int], counts: Any) -> tuple[list[int]]:
    """Only one, since a change off the table's own path is lost beside the effect of one on it."""
    gene = random.randrange(len(table))
    moves = int(counts[gene])
    if moves > 1:
        table[gene] = (table[gene] + random.randrange(1, moves)) % moves
    return (table,)


def host_of(run: Run) -> Any:
    """The object whose method plays the run's matches, or None if it has none."""
    play = getattr(run.game.script, "play", None)
    if play is None:
        return None
    method = play.function.function if play.is_batched else play.function
    return getattr(method, "__self__", None)


def lacks_the_game(run: Run, what: str) -> InputError:
    if run.can_play:
        return InputError(f"this needs a run of {what}")
    return InputError("a run folder doesn't hold its game, so open it with load(folder, toolbox)")


def champion_of(run: Run, side: int) -> list[Any]:
    return list(run.presented(run.last_champion(side).strategy, side))
