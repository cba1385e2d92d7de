"""In Nash memory, the population breeds replies to an archive's equilibrium, the run's result.

It follows Ficici and Pollack's "A game-theoretic memory mechanism for coevolution" (2003). In a
general-sum game it is Lanctot and others' policy-space response oracles, or PSRO (2017), with the
population as the oracle and a Nash equilibrium as the meta-strategy.
"""

import dataclasses
from dataclasses import dataclass

import numpy as np

from evo_blotto.core.game import Game
from evo_blotto.core.individual import Population, assign, genomes
from evo_blotto.core.memory import Memory, State, count_played
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.pieces import SYMMETRY, Evaluation, Result
from evo_blotto.core.seeds import draw_seed
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.matches import against_mixture, both_results, results_against
from evo_blotto.engine.populations import refuse_minimising
from evo_blotto.numerics.arrays import Array, distinct_rows
from evo_blotto.numerics.lemke_howson import bimatrix_equilibrium, symmetric_equilibrium
from evo_blotto.numerics.matrix_game import TOLERANCE, equilibrium_at_any_scale, magnitude
from evo_blotto.settings import FLAG, InputError, Setting, whole


@dataclass
class Archive(State):
    """It holds each side's strategies, the payoffs among them, and their equilibrium."""

    prefix = ""
    archive: list[Array]
    probabilities: list[Array]
    #: The first side's strategies (rows) against the last side's (columns). In a general-sum game
    #: a third axis has both players' payoffs.
    payoffs: Array
    #: The first side's payoff in the equilibrium.
    value: float
    #: Whether the strategies are those of the game's symmetry.
    reduced: bool

    def mixture(self, side: int) -> Mixture:
        return Mixture(self.archive[side], self.probabilities[side]).support()

    @property
    def is_zero_sum(self) -> bool:
        return self.payoffs.ndim == 2

    def to_beat(self, side: int) -> float:
        """Return that side's payoff in the equilibrium, plus the solver's error."""
        first = self.probabilities[0]
        second = self.probabilities[-1]
        if self.is_zero_sum:
            value = -self.value if side else self.value
            return value + TOLERANCE * magnitude(self.payoffs, first, second)
        payoffs = self.payoffs[:, :, side]
        return first @ payoffs @ second + TOLERANCE * magnitude(payoffs, first, second)

    def solved(self) -> "Archive":
        """Return it with a new equilibrium."""
        if self.is_zero_sum:
            return self._solved_as_zero_sum()
        firsts = self.payoffs[:, :, 0]
        if len(self.archive) == 1:
            probabilities = [symmetric_equilibrium(firsts)]
        else:
            probabilities = list(bimatrix_equilibrium(firsts, self.payoffs[:, :, 1]))
        value = float(probabilities[0] @ firsts @ probabilities[-1])
        return dataclasses.replace(self, probabilities=probabilities, value=value)

    def _solved_as_zero_sum(self) -> "Archive":
        """The old probabilities are the solver's warm start."""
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
    if game.objectives > 1:
        raise InputError("Nash memory needs one payoff a player, and this game has several")
    groups = [genomes(population) for population in populations]
    if symmetry and game.symmetry:
        groups = [game.symmetry.canonical(group) for group in groups]
        game = game.symmetry.reduced
    archive = Archive.load(toolbox.memory) or _initial_archive(toolbox, game, groups)
    # Where luck plays a part, most who seem to beat the mixture don't, and each costs many matches.
    # PSRO adds only the best reply in any case.
    most_winners = capacity if game.zero_sum and not game.payoffs.noise else 1

    winners = []
    for side, population in enumerate(populations):
        distinct, places = distinct_rows(groups[side])
        theirs = archive.mixture(game.rival(side))
        if game.zero_sum:
            scores = against_mixture(toolbox, game, side, distinct, theirs)
            fitness = game.payoffs.as_fitness(scores[places])
        else:
            scores = results_against(toolbox, side, distinct, theirs.genomes) @ theirs.probabilities
            fitness = scores[places]
        assign(population, fitness, fitness[:, None])  # The mixture is its one opponent.
        wins = scores > archive.to_beat(side)
        winners.append(_new_winners(archive.archive[side], distinct, scores, wins, most_winners))

    if any(len(group) for group in winners):
        archive = _extended(toolbox, game, archive, winners).solved().trimmed(capacity)
    archive.store(toolbox.memory)


def _initial_archive(toolbox: Toolbox, game: Game, groups: list[Array]) -> Archive:
    """Return an archive of each side's first member."""
    founders = [group[:1] for group in groups]
    if game.zero_sum and game.sides == 1:
        payoffs = np.zeros((1, 1))
    else:
        payoffs = _payoffs(toolbox, game, founders[0], founders[-1])
    certain = [np.ones(1)] * game.sides
    return Archive(founders, certain, payoffs, float(payoffs.flat[0]), game is not toolbox.game)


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
    elif game.zero_sum:  # A fair game's matrix is its own negated transpose, under luck too.
        count = len(new_rows)
        among_winners = np.triu(new_rows[:, :count], 1)
        new_rows[:, :count] = among_winners - among_winners.T
        new_columns = -new_rows[:, count:].T
    else:  # Within one population, the new columns are the new rows with the players swapped.
        new_columns = new_rows[:, len(new_rows) :, ::-1].swapaxes(0, 1)
    payoffs = np.vstack([new_rows, np.hstack([new_columns, old.payoffs])])
    return Archive(strategies, probabilities, payoffs, old.value, old.reduced)


def _payoffs(toolbox: Toolbox, game: Game, first: Array, second: Array) -> Array:
    if not len(first) or not len(second):
        shape = (len(first), len(second))
        return np.zeros(shape if game.zero_sum else (*shape, 2))
    if not game.zero_sum:
        return both_results(toolbox, 0, first, second)
    payoffs, played = game.payoffs.reward_table(0, first, second, draw_seed(), lasting=True)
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
