"""An adapter's individuals are policies. Here are their toolboxes, and the way back from a run."""

import random
import zlib
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from deap import base, tools

from evo_blotto.core.toolbox import alias_of
from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.network import Network
from evo_blotto.report.run.result import Run
from evo_blotto.settings import InputError, checked, whole


class Most(base.Fitness):
    weights = (1.0,)


class Genes(list[Any]):
    """This is a policy's genome."""

    def __init__(self, genes: Iterable[Any] = ()) -> None:
        super().__init__(genes)
        self.fitness = Most()


def toolbox_of_weights(genes: Sequence[int]) -> base.Toolbox:
    """Return a toolbox without `play`. `genes` has the length of each population's genomes."""
    plain = base.Toolbox()
    for side, count in enumerate(genes):
        plain.register(alias_of("individual", side), random_weights, count)
    plain.register("mate", tools.cxTwoPoint)
    plain.register("mutate", perturb, sigma=0.5, share=0.1)
    return plain


def random_weights(genes: int) -> Genes:
    return Genes(np.random.normal(0, 0.5, genes).round(4).tolist())


def perturb(weights: Genes, sigma: float, share: float) -> tuple[Genes]:
    """Apply Gaussian mutation. Four decimals keep the run folder small."""
    steps = np.random.normal(0, sigma, len(weights)) * (np.random.random(len(weights)) < share)
    weights[:] = (weights + steps).round(4).tolist()
    return (weights,)


def toolbox_of_tables(counts: Sequence[list[int]]) -> base.Toolbox:
    """Return a toolbox without `play`. `counts` has the moves for each population and gene."""
    plain = base.Toolbox()
    for side, its_counts in enumerate(counts):
        plain.register(alias_of("individual", side), random_table, its_counts)
        plain.register(alias_of("mutate", side), change_a_move, counts=its_counts)
    plain.register("mate", tools.cxUniform, indpb=0.5)
    return plain


def random_table(counts: list[int]) -> Genes:
    return Genes(np.random.randint(counts).tolist())


def change_a_move(table: list[int], counts: Any) -> tuple[list[int]]:
    """Change one move only, since a change on the table's own path would mask any off it."""
    gene = random.randrange(len(table))
    moves = int(counts[gene])
    if moves > 1:
        table[gene] = (table[gene] + random.randrange(1, moves)) % moves
    return (table,)


def owner_of_play(run: Run) -> Any:
    """Return the object whose method plays the run's matches, or None if it has none."""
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


class TablePolicy:
    """It has a row of preferences for each observation. Observations share rows by a hash."""

    def __init__(self, moves: int, rows: int) -> None:
        self.moves = moves
        self.rows = rows
        self.genes = rows * moves

    def preferences(self, genome: Array, observation: Array) -> Array:
        start = zlib.crc32(observation.tobytes()) % self.rows * self.moves
        return genome[start : start + self.moves]


class NetworkPolicy:
    def __init__(self, inputs: int, hidden: Sequence[int], moves: int) -> None:
        self.network = Network([inputs, *hidden, moves])
        self.genes = self.network.size

    def preferences(self, genome: Array, observation: Array) -> Array:
        return self.network.forward(genome, observation)


def hidden_layers(given: Any) -> list[int]:
    """Read an adapter's `hidden`, which is one layer's neurons or a list with each layer's."""
    layers = given if isinstance(given, list | tuple) else [given]
    return [checked("hidden", neurons, whole(1, 1000)) for neurons in layers]


Policy = TablePolicy | NetworkPolicy


def best_legal(preferences: Array, mask: Any) -> int:
    if mask is None:
        return int(preferences.argmax())
    return int(np.where(mask, preferences, -np.inf).argmax())


def check_size(policy: Policy, most: int, who: str) -> None:
    if policy.genes > most:
        raise InputError(
            f"a policy for {who} would have {policy.genes:,} genes, and {most:,} is the most. "
            "Give a smaller policy, or a game with smaller observations"
        )
