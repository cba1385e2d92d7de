"""The rules, compiled: one game, and from it a match between machines and a round on the grid."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evo_blotto.games.dilemma.rules import UNIT, Rules
from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.compiling import compiled, inlined

U = np.uint64
#: The columns of a machine's table, after MOVE: the next state is at NEXT + the opponent's move.
MOVE = 0
NEXT = 1
#: A match's result has both scores, and from this column both players' defections.
DEFECTIONS = 2


class Terms(NamedTuple):
    #: In UNITs, at 2 × own move + the opponent's. Whole numbers add up exactly, so ties stay ties.
    payoffs: Array
    #: A move slips when 32 random bits fall below this.
    noise: np.uint64


def terms(rules: Rules) -> Terms:
    payoffs = np.array([rules.reward, rules.sucker, rules.temptation, rules.punishment])
    in_units = np.rint(payoffs * UNIT).astype(np.int64)
    return Terms(in_units, U(round(rules.noise * 2**32)))


class Tables(NamedTuple):
    starts: Array
    #: By machine, state and column.
    tables: Array


def machines(genomes: Array | Sequence[Sequence[int]]) -> Tables:
    """Short genomes are filled up with states that nothing leads to."""
    if not isinstance(genomes, np.ndarray):
        longest = max(map(len, genomes))
        padded = [list(genome) + [0] * (longest - len(genome)) for genome in genomes]
        genomes = np.array(padded)
    genes = genomes.astype(np.uint8)
    starts = genes[:, 0].copy()
    tables = genes[:, 1:].reshape(len(genes), -1, 3).copy()
    return Tables(starts, tables)


@inlined
def draw(seed: int, index: int) -> np.uint64:
    """That stream's 64 bits at that place, by SplitMix64.

    The engine's 20 bits are too few to pick among a million players.
    """
    bits = U(seed) + U(index) * U(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> U(30))) * U(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> U(27))) * U(0x94D049BB133111EB)
    return bits ^ (bits >> U(31))


@inlined
def below(bits: np.uint64, count: int) -> np.int64:
    """A number in range(count), from the upper 40 bits."""
    return np.int64(((bits >> U(24)) * U(count)) >> U(40))


@inlined
def made(
    mine: np.uint8, theirs: np.uint8, noise: np.uint64, seed: int, game: int
) -> tuple[np.uint8, np.uint8]:
    """The moves that two players make in a game, from those they meant. Both see them as made."""
    if not noise:
        return mine, theirs
    bits = draw(seed, game)
    i_slip = (bits >> U(32)) < noise
    they_slip = (bits & U(0xFFFFFFFF)) < noise
    return np.uint8(mine ^ i_slip), np.uint8(theirs ^ they_slip)


@inlined
def paid(payoffs: Array, mine: np.uint8, theirs: np.uint8) -> np.int64:
    return payoffs[U(2 * mine + theirs)]


@compiled
def play_matches(
    terms: Terms, first: Tables, second: Tables, pairs: Array, games: int, seed: int, moves: Array
) -> Array:
    """A match for each row of `pairs`: both scores in UNITs, then how often each side defected.

    Where `moves` has a row for each game, it gets the two moves.
    """
    results = np.empty((len(pairs), 4), np.int64)
    for match in range(len(pairs)):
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
            move, reply = made(
                ours[state, MOVE], theirs[other, MOVE], terms.noise, seed, match * games + game
            )
            state = ours[state, U(NEXT + reply)]
            other = theirs[other, U(NEXT + move)]
            score = score + paid(terms.payoffs, move, reply)
            against = against + paid(terms.payoffs, reply, move)
            defections = defections + np.int64(move)
            suffered = suffered + np.int64(reply)
            if len(moves):
                moves[game, 0] = move
                moves[game, 1] = reply
        results[match, 0] = score
        results[match, 1] = against
        results[match, 2] = defections
        results[match, 3] = suffered
    return results


def matches(
    rules: Rules, first: Tables, second: Tables, lefts: Array, rights: Array, seed: int
) -> Array:
    pairs = np.column_stack([lefts, rights]).astype(np.int64)
    no_moves = np.empty((0, 2), np.uint8)
    return play_matches(terms(rules), first, second, pairs, rules.games, seed, no_moves)


# A memory is one number: the player, the opponent and the player's state toward it. On the grid
# every machine starts in state 0, so an empty slot, which is 0, reads as the state for a stranger.
STATE_BITS = 8
PLAYER_SHIFT = 32


@inlined
def _key(player: int, opponent: int) -> int:
    return (np.int64(player) << PLAYER_SHIFT) | ((np.int64(opponent) + 1) << STATE_BITS)  # type: ignore[return-value]


@inlined
def _slot(table: Array, key: int) -> np.uint64:
    """Where the hash table has this key, or would have it, by linear probing.

    Its length is a power of two, and it is never full.
    """
    last = U(len(table) - 1)
    slot = (U(key >> STATE_BITS) * U(0x9E3779B97F4A7C15) >> U(32)) & last
    while table[slot] and table[slot] >> STATE_BITS != key >> STATE_BITS:
        slot = (slot + U(1)) & last
    return slot


@inlined
def _remember(table: Array, key: int, state: np.uint8) -> bool:
    """Returns whether that took a new slot."""
    slot = _slot(table, key)
    new = not table[slot]
    table[slot] = key | np.int64(state)
    return new


@compiled
def hashed(memories: Array, slots: int) -> Array:
    table = np.zeros(slots, np.int64)
    for memory in memories:
        table[_slot(table, memory)] = memory
    return table


@compiled
def listed(table: Array) -> Array:
    """The memories in a table. One that is back at the start state says nothing, and is dropped."""
    memories = np.empty(np.count_nonzero(table), np.int64)
    count = 0
    for memory in table:
        if np.uint8(memory):
            memories[count] = memory
            count += 1
    return memories[:count]


@compiled
def play_round(
    terms: Terms,
    tables: Array,
    forgetful: Array,
    strategies: Array,
    opponents: Array,
    first: int,
    table: Array,
    room: int,
    seed: int,
    scores: Array,
) -> tuple[int, int, int]:
    """Let each player from `first` on play each in its row of `opponents`, and add to its score.

    Stops before a player whose games might need more than `room` new slots in the memories' table.
    Returns the next player, the room that is left, and the defections so far.
    """
    games = opponents.shape[1]
    defections = np.int64(0)
    for player in range(first, len(strategies)):
        if room < 2 * games:
            return player, room, int(defections)
        mine = strategies[player]
        for game in range(games):
            opponent = opponents[player, game]
            theirs = strategies[opponent]
            ours_key = _key(player, opponent)
            their_key = _key(opponent, player)
            state = np.uint8(0)
            other = np.uint8(0)
            if not forgetful[mine]:
                state = np.uint8(table[_slot(table, ours_key)])
            if not forgetful[theirs]:
                other = np.uint8(table[_slot(table, their_key)])
            number = player * games + game
            move, reply = made(
                tables[mine, state, MOVE], tables[theirs, other, MOVE], terms.noise, seed, number
            )
            # A player has one memory of itself, so against itself it makes one move.
            reply = move if opponent == player else reply
            scores[player] += paid(terms.payoffs, move, reply)
            defections += np.int64(move) + np.int64(reply)
            ours_next = tables[mine, state, U(NEXT + reply)]
            their_next = tables[theirs, other, U(NEXT + move)]
            if ours_next != state:
                room -= _remember(table, ours_key, ours_next)
            if their_next != other:
                room -= _remember(table, their_key, their_next)
    return len(strategies), room, int(defections)


@compiled
def play_fixed_round(
    terms: Terms, moves: Array, strategies: Array, opponents: Array, scores: Array
) -> int:
    """`play_round` where no strategy ever changes its move, so a score follows from a count."""
    fixed = np.empty(len(strategies), np.uint8)
    for player in range(len(strategies)):
        fixed[player] = moves[strategies[player]]
    games = opponents.shape[1]
    defections = np.int64(0)
    for player in range(len(strategies)):
        move = fixed[player]
        suffered = np.int64(0)
        row = opponents[player]
        # In threes, since a row is too short to pay for a loop of its own.
        for game in range(0, games - 2, 3):
            suffered += np.int64(
                fixed[row[U(game)]] + fixed[row[U(game + 1)]] + fixed[row[U(game + 2)]]
            )
        for game in range(games - games % 3, games):
            suffered += np.int64(fixed[row[U(game)]])
        well = paid(terms.payoffs, move, np.uint8(0))
        badly = paid(terms.payoffs, move, np.uint8(1))
        scores[player] += (games - suffered) * well + suffered * badly
        defections += games * np.int64(move) + suffered
    return int(defections)
