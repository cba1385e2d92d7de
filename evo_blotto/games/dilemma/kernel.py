"""These kernels play one game, and from it a match between machines."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.games.dilemma.genome import LONG_FORM
from evo_blotto.games.dilemma.rules import Rules
from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.compiling import compiled, inlined

U = np.uint64
Seed = int | np.int64
#: The columns of a machine's table. The next state is at NEXT + 2 × own move + the opponent's.
MOVE = 0
NEXT = 1
#: A match's result has both scores, and from this column both players' defections.
DEFECTIONS = 2


class Terms(NamedTuple):
    #: In `Rules.unit`s, at 2 × own move + the opponent's.
    payoffs: Array
    #: A move slips when 32 random bits fall below this.
    noise: np.uint64


def terms(rules: Rules) -> Terms:
    in_units = np.rint(np.array(rules.payoffs) * rules.unit).astype(np.int64)
    return Terms(in_units, U(round(rules.noise * 2**32)))


class Tables(NamedTuple):
    starts: Array
    #: By machine, state and column.
    tables: Array
    #: By machine and state, the chance that it means to defect.
    chances: Array
    #: Whether no machine leaves a move to chance, so that `tables` says it all.
    deterministic: bool


def padded(genomes: Sequence[Sequence[Any]]) -> Array:
    """Return the genomes as an array, with short ones padded by unreachable states."""
    longest = max(map(len, genomes))
    return np.array([list(genome) + [0] * (longest - len(genome)) for genome in genomes])


def machines(genomes: Array | Sequence[Sequence[Any]]) -> Tables:
    if not isinstance(genomes, np.ndarray):
        genomes = padded(genomes)
    count, length = genomes.shape
    is_long = genomes[:, 0] == LONG_FORM
    states = (length - 1) // 3
    rows = np.empty((count, states, 5), genomes.dtype)
    rows[:, :, :3] = genomes[:, 1 : 1 + 3 * states].reshape(count, states, 3)
    # In the short form, the next states are the same after either own move.
    rows[:, :, 3] = rows[:, :, 1]
    rows[:, :, 4] = rows[:, :, 2]
    starts = genomes[:, 0]
    if is_long.any():
        states = (length - 2) // 5
        starts = np.where(is_long, genomes[:, 1], starts)
        rows[is_long] = 0
        rows[is_long, :states] = genomes[is_long, 2 : 2 + 5 * states].reshape(-1, states, 5)
    chances = rows[:, :, MOVE].astype(float)
    plain = genomes.dtype.kind != "f" or not (chances % 1).any()
    return Tables(starts.astype(np.uint8), rows.astype(np.uint8), chances, plain)


def defecting(machines: Tables, noise: float) -> Array:
    """Return, by machine and state, the chance that its move comes out as a defection."""
    return machines.chances * (1 - noise) + (1 - machines.chances) * noise


def thresholds_of(machines: Tables, noise: float) -> Array:
    """Return each state's threshold: it defects when 32 random bits fall below, noise included."""
    return np.rint(defecting(machines, noise) * 2**32).astype(U)


@inlined
def draw(seed: Seed, index: int) -> np.uint64:
    """Return that stream's 64 bits at that place, by SplitMix64.

    The engine's 20 bits are too few to pick among a million players.
    """
    bits = U(seed) + U(index) * U(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> U(30))) * U(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> U(27))) * U(0x94D049BB133111EB)
    return bits ^ (bits >> U(31))


@inlined
def below(bits: np.uint64, count: int) -> np.int64:
    """Return a number in range(count), from the upper 40 bits."""
    return np.int64(((bits >> U(24)) * U(count)) >> U(40))


@inlined
def noisy_moves(
    mine: np.uint8, theirs: np.uint8, noise: np.uint64, seed: int, game: int
) -> tuple[np.uint8, np.uint8]:
    """Return the two moves that are made in a game, given those meant. Both see them as made."""
    if not noise:
        return mine, theirs
    bits = draw(seed, game)
    i_slip = (bits >> U(32)) < noise
    they_slip = (bits & U(0xFFFFFFFF)) < noise
    return np.uint8(mine ^ i_slip), np.uint8(theirs ^ they_slip)


@inlined
def mixed_moves(
    mine: np.uint64, theirs: np.uint64, seed: int, game: int
) -> tuple[np.uint8, np.uint8]:
    """Return the two moves that are made in a game, given their states' thresholds."""
    bits = draw(seed, game)
    return np.uint8((bits >> U(32)) < mine), np.uint8((bits & U(0xFFFFFFFF)) < theirs)


@inlined
def next_column(mine: np.uint8, theirs: np.uint8) -> np.uint64:
    """Return the column with a player's next state."""
    return U(NEXT + 2 * mine + theirs)


@inlined
def payoff(payoffs: Array, mine: np.uint8, theirs: np.uint8) -> np.int64:
    return payoffs[U(2 * mine + theirs)]


@compiled
def play_matches(
    terms: Terms,
    first: Tables,
    second: Tables,
    thresholds: tuple[Array, Array] | None,
    pairs: Array,
    games: int,
    lengths: Array | None,
    seed: int,
    moves: Array,
) -> Array:
    """Play each row of `pairs`, and return both scores in units and both sides' defections.

    Where `moves` has a row for each game, it gets the two moves. `thresholds` is None where all
    machines are deterministic. Numba compiles that case on its own, so those pay nothing for
    chance. `lengths` has each match's games, where they are not all `games` long.
    """
    results = np.empty((len(pairs), 4), np.int64)
    before = 0
    for match in range(len(pairs)):
        if lengths is not None:
            games = lengths[match]
        i, j = pairs[match]
        ours = first.tables[i]
        theirs = second.tables[j]
        state = first.starts[i]
        other = second.starts[j]
        score = np.int64(0)
        against = np.int64(0)
        defections = np.int64(0)
        suffered = np.int64(0)
        for game in range(games):
            number = before + game
            if thresholds is None:
                meant = ours[state, MOVE]
                move, reply = noisy_moves(meant, theirs[other, MOVE], terms.noise, seed, number)
            else:
                move, reply = mixed_moves(
                    thresholds[0][i, state], thresholds[1][j, other], seed, number
                )
            state = ours[state, next_column(move, reply)]
            other = theirs[other, next_column(reply, move)]
            score = score + payoff(terms.payoffs, move, reply)
            against = against + payoff(terms.payoffs, reply, move)
            defections = defections + np.int64(move)
            suffered = suffered + np.int64(reply)
            if len(moves):
                moves[game, 0] = move
                moves[game, 1] = reply
        before += games
        results[match, 0] = score
        results[match, 1] = against
        results[match, 2] = defections
        results[match, 3] = suffered
    return results


def matches(
    rules: Rules,
    first: Tables,
    second: Tables,
    lefts: Array,
    rights: Array,
    seed: int,
    moves: Array | None = None,
    lengths: Array | None = None,
) -> Array:
    """Call `play_matches` on first[lefts[i]] and second[rights[i]], for each i."""
    pairs = np.column_stack([lefts, rights]).astype(np.int64)
    if moves is None:
        moves = np.empty((0, 2), np.uint8)
    thresholds = None
    if not (first.deterministic and second.deterministic):
        thresholds = thresholds_of(first, rules.noise), thresholds_of(second, rules.noise)
    return play_matches(
        terms(rules), first, second, thresholds, pairs, rules.games, lengths, seed, moves
    )
