"""These kernels play a round on the grid, with what the players remember of each other."""

import numpy as np

from evo_blotto.games.dilemma.kernel import (
    MOVE,
    Terms,
    U,
    mixed_moves,
    next_column,
    noisy_moves,
    payoff,
)
from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.compiling import compiled, inlined

# A memory is one number: the player, the opponent and the player's state toward it. On the grid
# every machine starts in state 0, so an empty slot, which is 0, reads as the state for a stranger.
STATE_BITS = 8
PLAYER_SHIFT = 32


@inlined
def _key(player: int, opponent: int) -> int:
    return (np.int64(player) << PLAYER_SHIFT) | ((np.int64(opponent) + 1) << STATE_BITS)  # type: ignore[return-value]


@inlined
def _slot(table: Array, key: int) -> np.uint64:
    """Return the slot where the hash table has this key, or would have it, by linear probing.

    Its length is a power of two, and it is never full.
    """
    last = U(len(table) - 1)
    slot = (U(key >> STATE_BITS) * U(0x9E3779B97F4A7C15) >> U(32)) & last
    while table[slot] and table[slot] >> STATE_BITS != key >> STATE_BITS:
        slot = (slot + U(1)) & last
    return slot


@inlined
def _remember(table: Array, key: int, state: np.uint8) -> bool:
    """Store the state under that key, and return whether that took a new slot."""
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
    """Return the memories in a table, without those that are back at the start state."""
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
    thresholds: Array | None,
    memoryless: Array,
    strategies: Array,
    opponents: Array,
    first: int,
    table: Array,
    room: int,
    seed: int,
    scores: Array,
) -> tuple[int, int, int]:
    """Let each player from `first` on play each in its row of `opponents`, and add to its score.

    Stop before a player whose games might need more than `room` new slots in the memories' table.
    Return the next player, the room that is left, and the defections so far.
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
            if not memoryless[mine]:
                state = np.uint8(table[_slot(table, ours_key)])
            if not memoryless[theirs]:
                other = np.uint8(table[_slot(table, their_key)])
            number = player * games + game
            if thresholds is None:
                meant = tables[mine, state, MOVE]
                move, reply = noisy_moves(
                    meant, tables[theirs, other, MOVE], terms.noise, seed, number
                )
            else:
                move, reply = mixed_moves(
                    thresholds[mine, state], thresholds[theirs, other], seed, number
                )
            # A player has one memory of itself, so against itself it makes one move.
            reply = move if opponent == player else reply
            scores[player] += payoff(terms.payoffs, move, reply)
            defections += np.int64(move) + np.int64(reply)
            ours_next = tables[mine, state, next_column(move, reply)]
            their_next = tables[theirs, other, next_column(reply, move)]
            if ours_next != state:
                room -= _remember(table, ours_key, ours_next)
            if their_next != other:
                room -= _remember(table, their_key, their_next)
    return len(strategies), room, int(defections)


@compiled
def play_fixed_round(
    terms: Terms, moves: Array, strategies: Array, opponents: Array, scores: Array
) -> int:
    """Play a round in which no strategy ever changes its move, so a score follows from a count."""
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
        well = payoff(terms.payoffs, move, np.uint8(0))
        badly = payoff(terms.payoffs, move, np.uint8(1))
        scores[player] += (games - suffered) * well + suffered * badly
        defections += games * np.int64(move) + suffered
    return int(defections)
