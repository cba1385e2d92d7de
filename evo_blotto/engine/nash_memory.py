"""In Nash memory, the population breeds replies to an archive's equilibrium, the run's result.

It follows Ficici and Pollack's "A game-theoretic memory mechanism for coevolution" (2003).
"""

import dataclasses
from dataclasses import dataclass

import numpy as np

from evo_blotto.core.game import Game, zero_sum_of
from evo_blotto.core.individual import Population, assign, genomes
from evo_blotto.core.memory import Memory, State, count_played
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.pieces import SYMMETRY, ZERO_SUM, Evaluation, Result
from evo_blotto.core.seeds import draw_seed
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.matches import against_mixture
from evo_blotto.engine.populations import refuse_minimising
from evo_blotto.numerics.arrays import Array, distinct_rows
from evo_blotto.numerics.matrix_game import TOLERANCE, equilibrium_at_any_scale, magnitude
from evo_blotto.settings import FLAG, Setting, whole


@dataclass
class Archive(State):
    """It holds each side's strategies, the payoffs among them, and their equilibrium."""

    prefix = ""
    archive: list[Array]
    probabilities: list[Array]
    #: The first side's strategies (rows) against the last side's (columns).
    payoffs: Array
    #: The first side's payoff in the equilibrium.
    value: float
    #: Whether the strategies are those of the game's symmetry.
    reduced: bool

    def mixture(self, side: int) -> Mixture:
        return Mixture(self.archive[side], self.probabilities[side]).support()

    def value_for(self, side: int) -> float:
        return -self.value if side else self.value

    def solved(self) -> "Archive":
        """Return it with a new equilibrium. The old probabilities are the solver's warm start."""
        found = equilibrium_at_any_scale(
            self.payoffs, (self.probabilities[0], self.probabilities[-1])
        )
        if len(self.archive) == 1:  # A game against oneself is fair.
            return dataclasses.replace(self, probabilities=[found.first], value=0.0)
        probabilities = [found.first, found.second]
        return dataclasses.replace(self, probabilities=probabilities, value=found.value)

    def trimmed(self, capacity: int) -> "Archive":
        """Return it with only the equilibrium's support, and that many that were in it last."""
        kept = []
        for probabilities in self.probabilities:
            # Those in the equilibrium move to the front, so the last have been out of it longest.
            order = np.argsort(probabilities == 0, kind="stable")
            kept.append(order[: np.count_nonzero(probabilities) + capacity])
        return dataclasses.replace(
            self,
            archive=[strategies[rows] for strategies, rows in zip(self.archive, kept)],
            probabilities=[chances[rows] for chances, rows in zip(self.probabilities, kept)],
            payoffs=self.payoffs[np.ix_(kept[0], kept[-1])],
        )


def nash_memory(
    toolbox: Toolbox, *populations: Population, capacity: int = 50, symmetry: bool = True
) -> None:
    """Score all against the archive's equilibrium, admit those who beat it, and solve it again.

    Beside the strategies in the equilibrium, the archive keeps `capacity` spare ones. With
    `symmetry`, it plays in the smaller game that the game's symmetry gives, if there is one.
    """
    refuse_minimising(populations, "Nash memory's archive")
    game = toolbox.game
    groups = [genomes(population) for population in populations]
    if symmetry and game.symmetry:
        groups = [game.symmetry.canonical(group) for group in groups]
        game = game.symmetry.reduced
    archive = Archive.load(toolbox.memory) or _initial_archive(toolbox, game, groups)
    # Where luck plays a part, most who seem to beat the mixture don't, and each costs many matches.
    most_winners = 1 if zero_sum_of(game).noise else capacity
    # A strategy joins when it beats the equilibrium by more than the solver's error.
    error = TOLERANCE * magnitude(
        archive.payoffs, archive.probabilities[0], archive.probabilities[-1]
    )

    winners = []
    for side, population in enumerate(populations):
        distinct, places = distinct_rows(groups[side])
        scores = against_mixture(toolbox, game, side, distinct, archive.mixture(game.rival(side)))
        assign(population, game.payoffs.as_fitness(scores[places]))
        wins = scores - archive.value_for(side) > error
        winners.append(_new_winners(archive.archive[side], distinct, scores, wins, most_winners))

    if any(len(group) for group in winners):
        archive = _extended(toolbox, game, archive, winners).solved().trimmed(capacity)
    archive.store(toolbox.memory)


def _initial_archive(toolbox: Toolbox, game: Game, groups: list[Array]) -> Archive:
    """Return an archive of each side's first member."""
    founders = [group[:1] for group in groups]
    payoffs = _payoffs(toolbox, game, *founders) if game.sides == 2 else np.zeros((1, 1))
    certain = [np.ones(1)] * game.sides
    return Archive(founders, certain, payoffs, float(payoffs[0, 0]), game is not toolbox.game)


def _new_winners(archived: Array, tried: Array, scores: Array, wins: Array, most: int) -> Array:
    """Return the best of those that beat the equilibrium, unless the archive has them already."""
    winners = np.flatnonzero(wins)
    best = winners[np.argsort(-scores[winners], kind="stable")[:most]]
    known = set(map(tuple, archived.tolist()))
    return tried[[row for row in best if tuple(tried[row].tolist()) not in known]]


def _extended(toolbox: Toolbox, game: Game, old: Archive, winners: list[Array]) -> Archive:
    """Return the archive with the winners in front. Only their own payoffs need to be played."""
    strategies = [np.concatenate(both) for both in zip(winners, old.archive)]
    probabilities = [
        np.concatenate([np.zeros(len(new)), chances])
        for new, chances in zip(winners, old.probabilities)
    ]
    new_rows = _payoffs(toolbox, game, winners[0], strategies[-1])
    if game.sides == 2:
        new_columns = _payoffs(toolbox, game, old.archive[0], winners[1])
    else:  # A fair game's matrix is its own negated transpose, also where luck plays a part.
        count = len(new_rows)
        among_winners = np.triu(new_rows[:, :count], 1)
        new_rows[:, :count] = among_winners - among_winners.T
        new_columns = -new_rows[:, count:].T
    payoffs = np.block([[new_rows], [new_columns, old.payoffs]])
    return Archive(strategies, probabilities, payoffs, old.value, old.reduced)


def _payoffs(toolbox: Toolbox, game: Game, first: Array, second: Array) -> Array:
    if not len(first) or not len(second):
        return np.zeros((len(first), len(second)))
    zero_sum = zero_sum_of(game)
    payoffs, played = zero_sum.reward_table(0, first, second, draw_seed(), lasting=True)
    count_played(toolbox.memory, played)
    return payoffs


def _result(game: Game, memory: Memory, side: int) -> Result | None:
    archive = Archive.load(memory)
    if archive is None:
        return None
    if archive.reduced and game.symmetry:
        game = game.symmetry.reduced
    return Result(game, archive.mixture(side))


NASH_MEMORY = Evaluation(
    nash_memory,
    name="nash-memory",
    title="Nash memory",
    about="Fitness is what one earns against an archive's equilibrium, which is the result.",
    is_algorithm=True,
    needs=(ZERO_SUM,),
    settings={
        "capacity": Setting("archive", 50, "Spare places in Nash memory.", whole(1, 1000)),
        "symmetry": Setting(
            "symmetry",
            True,
            "Let Nash memory play each genome in a random order, if that changes nothing.",
            FLAG,
        ),
    },
    only_with={"symmetry": SYMMETRY},
    # Its target moves whenever it is beaten, so it needs new ideas more than good copies.
    suggests={"mutation_rate": 1, "immigrants": 0.2},
    result=_result,
)
