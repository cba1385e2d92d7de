"""The whole tree of an OpenSpiel game is kept in sequence form (von Stengel, 1996).

A *table* has a gene for each of a player's information states: the place of its move among the
legal ones. A *sequence* is a player's own moves up to some point, and a *plan* has, for each
sequence, the chance that the player makes all its moves if the others let it. The plan of a mixture
is the mean of its tables' plans, and a payoff is linear in each player's plan.
"""

import random
from collections.abc import Sequence
from typing import Any

import numpy as np

from evo_blotto.core.individual import Genome
from evo_blotto.core.mixture import Mixture
from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.compiling import compiled
from evo_blotto.settings import InputError

MOST_NODES = 600_000
MOST_MOVES = 200
#: The most information states of one player.
MOST_STATES = 20_000
#: The sequence that has no moves.
EMPTY = 0
NO_STATE = "never to move"


class InformationStates:
    """These are one player's information states. Each comes after those on the way to it."""

    def __init__(self, moves: dict[str, list[int]], parents: list[int]) -> None:
        if not moves:  # A player who never moves still needs a gene.
            moves = {NO_STATE: [0]}
            parents = [EMPTY]
        #: The legal moves in each information state, in the order of the genes.
        self.moves = moves
        #: For each gene, the sequence that leads to its state.
        self.parents = np.array(parents, np.int64)
        #: For each gene, how many moves there are, and the sequence that ends in the first.
        self.counts = np.array([len(legal) for legal in moves.values()], np.int64)
        self.firsts = 1 + self.counts.cumsum() - self.counts
        self.sequences = 1 + int(self.counts.sum())

    def bounds(self) -> list[tuple[int, int]]:
        return [(0, len(legal) - 1) for legal in self.moves.values()]

    def fit(self, tables: Array) -> bool:
        """Tell whether these are tables of this player."""
        if tables.dtype.kind not in "iu" or tables.shape[1:] != self.counts.shape:
            return False
        return bool(tables.min() >= 0 and (tables.max(axis=0) < self.counts).all())

    def plans(self, tables: Array, tremble: float = 0.0) -> Array:
        """Return each table's realisation plan, if it moves at random with chance `tremble`."""
        if not self.fit(tables):  # The compiled loop would write out of bounds.
            raise InputError("a table must have the place of a legal move for each state")
        plans = np.empty((len(tables), self.sequences))
        tables = np.ascontiguousarray(tables, np.int64)
        _fill_plans(plans, tables, self.parents, self.firsts, self.counts, tremble)
        return plans

    def mean_plan(self, mixture: Mixture) -> Array:
        tables, probabilities = mixture
        plan = np.zeros(self.sequences)
        for rows in _chunks(len(tables), self.sequences):
            plan += np.einsum("t,ts->s", probabilities[rows], self.plans(tables[rows]))
        return plan

    def expected_payoffs(
        self, tables: Array, sequence_payoffs: Array, tremble: float = 0.0
    ) -> Array:
        """Return what each table earns, given what each sequence is worth."""
        earned = np.empty(len(tables))
        for rows in _chunks(len(tables), self.sequences):
            earned[rows] = np.einsum("ts,s->t", self.plans(tables[rows], tremble), sequence_payoffs)
        return earned

    def best_table(self, sequence_payoffs: Array) -> tuple[Genome, float]:
        """Return the best response and its payoff, given each sequence's payoff."""
        sequence_payoffs = sequence_payoffs.copy()
        table = [0] * len(self.moves)
        for gene in reversed(range(len(table))):
            choices = sequence_payoffs[self.firsts[gene] : self.firsts[gene] + self.counts[gene]]
            table[gene] = int(choices.argmax())
            sequence_payoffs[self.parents[gene]] += choices[table[gene]]
        return table, float(sequence_payoffs[EMPTY])


def _chunks(count: int, width: int) -> list[slice]:
    """Cut the rows of an array that wide into slices that take little memory."""
    step = max(1, 2**20 // width)
    return [slice(start, start + step) for start in range(0, count, step)]


@compiled
def _fill_plans(
    plans: Array, tables: Array, parents: Array, firsts: Array, counts: Array, tremble: float
) -> None:
    for row in range(len(tables)):
        plan = plans[row]
        plan[EMPTY] = 1
        for gene in range(len(parents)):
            reach = plan[parents[gene]]
            trembled = reach * tremble / counts[gene]
            for place in range(counts[gene]):
                plan[firsts[gene] + place] = trembled
            plan[firsts[gene] + tables[row, gene]] += reach * (1 - tremble)


class GameTree:
    """It holds only numbers and names, so it can go to a worker even where the game can't."""

    def __init__(self, game: Any, offset: float = 0.0) -> None:
        """`offset` is taken from every return, which makes a constant sum 0."""
        if not game.get_type().provides_information_state_string:
            raise InputError('this game has no information states to list. Use policy="network"')
        if _is_far_too_large(game):
            raise _too_large(f"{MOST_NODES:,} nodes")
        walk = _Walk(game.num_players(), offset)
        walk.visit(game.new_initial_state(), (EMPTY,) * game.num_players(), 1.0, 0)
        self.players = list(map(InformationStates, walk.moves, walk.parents))
        #: For each player, its sequence at each end of the game.
        self.ends = np.array(list(walk.ends)).T.copy()
        #: For each player, its return at each end, times the chance that luck leads there.
        self.returns = np.array(list(walk.ends.values())).T.copy()

    def sequence_payoffs(self, player: int, plans: Sequence[Array]) -> Array:
        """Return what each of that player's sequences earns against the others' plans."""
        earned = self.returns[player]
        for other, plan in enumerate(plans):
            if other != player:
                earned = earned * plan[self.ends[other]]
        return np.bincount(self.ends[player], earned, self.players[player].sequences)

    def returns_by_player(self, *tables: Array) -> tuple[Array, ...]:
        """Return each player's exact return in each match, given its table in each."""
        matches = len(tables[0])
        returns = np.zeros((len(self.players), matches))
        for rows in _chunks(matches, self.ends.shape[1]):
            reached = np.array(True)
            for states, ends, its_tables in zip(self.players, self.ends, tables):
                is_played = states.plans(its_tables[rows]) > 0
                reached = reached & is_played[:, ends]
            _add_returns(returns[:, rows], reached, self.returns)
        # Rounded, so that equal sums of other terms are equal.
        return tuple(returns.round(12) + 0.0)

    def play(self, first: Array, second: Array) -> Array:
        """Return the first player's returns, in a zero-sum game of two."""
        return self.returns_by_player(first, second)[0]

    def gains(self, mixtures: Sequence[Mixture]) -> list[float]:
        """Return what each player gains by its best reply to the others' mixtures."""
        plans = [each.mean_plan(mixture) for each, mixture in zip(self.players, mixtures)]
        gains = []
        for player, states in enumerate(self.players):
            sequence_payoffs = self.sequence_payoffs(player, plans)
            _, most = states.best_table(sequence_payoffs)
            gains.append(max(0.0, most - float(sequence_payoffs @ plans[player])))
        return gains


@compiled
def _add_returns(totals: Array, reached: Array, returns: Array) -> None:
    for match in range(len(reached)):
        for end in range(reached.shape[1]):
            if reached[match, end]:
                for player in range(len(returns)):
                    totals[player, match] += returns[player, end]


class _Walk:
    """It holds what a walk through the tree has seen so far."""

    def __init__(self, players: int, offset: float) -> None:
        self.offset = offset
        self.nodes = 0
        self.moves: list[dict[str, list[int]]] = [{} for _ in range(players)]
        self.parents: list[list[int]] = [[] for _ in range(players)]
        self.sequences = [1] * players
        #: By information state, the sequence that leads to it, and the first that goes on from it.
        self.known: list[dict[str, tuple[int, int]]] = [{} for _ in range(players)]
        #: By the players' sequences, their returns times the chance of luck's moves.
        self.ends: dict[tuple[int, ...], Array] = {}

    def visit(self, state: Any, sequences: tuple[int, ...], chance: float, depth: int) -> None:
        self.nodes += 1
        if self.nodes > MOST_NODES:
            raise _too_large(f"{MOST_NODES:,} nodes")
        if depth > MOST_MOVES:
            raise _too_large(f"{MOST_MOVES} moves in a row")
        if state.is_terminal():
            returns = np.array(state.returns()) - self.offset
            self.ends[sequences] = self.ends.get(sequences, 0) + chance * returns
        elif state.is_chance_node():
            for move, its_chance in state.chance_outcomes():
                self.visit(state.child(move), sequences, chance * its_chance, depth + 1)
        else:
            player = state.current_player()
            moves = state.legal_actions()
            first = self._first_from(state.information_state_string(), moves, player, sequences)
            onward = list(sequences)
            for place, move in enumerate(moves):
                onward[player] = first + place
                self.visit(state.child(move), tuple(onward), chance, depth + 1)

    def _first_from(self, key: str, moves: list[int], player: int, so_far: tuple[int, ...]) -> int:
        """Return the sequence that ends in this information state's first move."""
        if key not in self.known[player]:
            if len(self.known[player]) == MOST_STATES:
                raise _too_large(f"{MOST_STATES:,} information states for one player")
            self.known[player][key] = (so_far[player], self.sequences[player])
            self.sequences[player] += len(moves)
            self.moves[player][key] = moves
            self.parents[player].append(so_far[player])
        parent, first = self.known[player][key]
        if parent != so_far[player]:
            raise InputError(
                "a player of this game forgets its own moves, so a mixture of tables is no policy. "
                'Use policy="network", or a form of the game with perfect recall'
            )
        if moves != self.moves[player][key]:
            raise InputError(
                "an information state of this game doesn't always have the same legal moves, "
                'so a table can\'t name one. Use policy="network"'
            )
        return first


def _is_far_too_large(game: Any) -> bool:
    """Judge by Knuth's estimate from random games, which saves a long walk in vain.

    Each is right on average, so for a tree that fits it is this high once in 100 games at most.
    """
    rng = random.Random(0)
    too_high = [_estimate_exceeds(game, 100 * MOST_NODES, rng) for _ in range(5)]
    return sum(too_high) >= 3


def _estimate_exceeds(game: Any, limit: int, rng: random.Random) -> bool:
    state = game.new_initial_state()
    ends = 1
    for _ in range(MOST_MOVES):
        if state.is_terminal() or ends > limit:
            break
        moves = state.legal_actions()
        ends *= len(moves)
        state.apply_action(rng.choice(moves))
    return ends > limit


def _too_large(limit: str) -> InputError:
    return InputError(
        f'this game is too large for a table, with over {limit}. Use policy="network"'
    )
