"""Nash memory: the population breeds replies to the equilibrium of an archive, which is the result."""

from typing import Any

import numpy as np
from deap.base import Toolbox

from evo_blotto.engine.arrays import Array
from evo_blotto.engine.chance import draw_seed
from evo_blotto.engine.duel import Duel
from evo_blotto.engine.game import Mixture
from evo_blotto.engine.individuals import Population, assign, genomes
from evo_blotto.engine.matrix_game import equilibrium
from evo_blotto.engine.pairing import count_played, expected

#: A strategy joins the archive when it beats the equilibrium by more than the solver's error.
EDGE = 1e-7


def nash_memory(toolbox: Toolbox, *populations: Population, capacity: int = 50, symmetry: bool = True) -> None:
    """Score everyone against the archive's equilibrium, admit those who beat it, and solve the archive again.

    Beside the strategies in the equilibrium, the archive keeps the `capacity` that were in it last.
    """
    memory = toolbox.memory
    game: Duel = toolbox.game.reduced() if symmetry else toolbox.game
    memory["reduced"] = game is not toolbox.game
    # Where luck plays a part, most who seem to beat the mixture don't, and each newcomer costs many matches.
    sides, intake = range(game.sides), 1 if game.noise else capacity

    def play(side: int, mine: Array, theirs: Array) -> Array:
        if not len(mine) or not len(theirs):
            return np.zeros((len(mine), len(theirs)))
        count_played(toolbox, len(mine) * len(theirs) * game.matches_per_payoff)
        return game.payoffs_for(side, mine, theirs, draw_seed())

    groups = [np.unique(game.canonical(genomes(each)), axis=0, return_inverse=True) for each in populations]
    if "payoffs" not in memory:
        founders = [distinct[inverse[:1]] for distinct, inverse in groups]
        payoffs = play(0, *founders) if game.sides == 2 else np.zeros((1, 1))
        _remember(memory, founders, [np.ones(1)] * game.sides, payoffs, payoffs[0, 0])

    archives, odds, newcomers = [], [], []
    for side, (distinct, inverse) in enumerate(groups):
        rival = archived(memory, game.rival(side)).support()
        scores = expected(toolbox, game, side, distinct, rival)
        assign(populations[side], (1 + scores[inverse]).round(9))
        archive, probabilities = archived(memory, side)
        known = set(map(tuple, archive.tolist()))
        winners = np.flatnonzero(scores > (-1) ** side * memory["value"] + EDGE)
        best = winners[np.argsort(-scores[winners], kind="stable")[:intake]]
        newcomers.append(distinct[[i for i in best if tuple(distinct[i].tolist()) not in known]])
        archives.append(np.concatenate([newcomers[side], archive]))
        odds.append(np.concatenate([np.zeros(len(newcomers[side])), probabilities]))
    if not any(map(len, newcomers)):
        return

    top = play(0, newcomers[0], archives[-1])
    if game.sides == 2:
        left = play(0, memory["archive0"], newcomers[1])
    else:  # A fair game's matrix is its own negated transpose, also where matches are down to luck.
        among = np.triu(top[:, : len(top)], 1)
        top[:, : len(top)], left = among - among.T, -top[:, len(top) :].T
    payoffs = np.block([[top], [left, memory["payoffs"]]])
    solved = equilibrium(payoffs, (odds[0], odds[-1]))
    # Those in the equilibrium move to the front, so the ones at the back have been out of it longest.
    chances = solved.first, solved.second
    kept = [
        np.argsort(chances[side] == 0, kind="stable")[: np.count_nonzero(chances[side]) + capacity] for side in sides
    ]
    _remember(
        memory,
        [archives[side][kept[side]] for side in sides],
        [chances[side][kept[side]] for side in sides],
        payoffs[np.ix_(kept[0], kept[-1])],
        solved.value if game.sides == 2 else 0.0,
    )


def archived(memory: dict[str, Any], side: int) -> Mixture:
    """That side's archive, with its equilibrium probabilities."""
    return Mixture(memory[f"archive{side}"], memory[f"probabilities{side}"])


def result(game: Duel, memory: dict[str, Any], side: int) -> tuple[Duel, Mixture] | None:
    """The mixture that a Nash memory run has found, and the game it is a mixture in. None for other runs."""
    if "payoffs" not in memory:
        return None
    return game.reduced() if memory["reduced"] else game, archived(memory, side).support()


def _remember(memory: dict[str, Any], archives: list[Array], odds: list[Array], payoffs: Array, value: float) -> None:
    memory.update(payoffs=payoffs, value=float(value))
    for side, (archive, probabilities) in enumerate(zip(archives, odds)):
        memory.update({f"archive{side}": archive, f"probabilities{side}": probabilities})
