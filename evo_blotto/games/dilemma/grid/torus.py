"""These kernels know the grid's geometry: who is near whom, and who nearby earned most.

Players are numbered row by row.
"""

from functools import lru_cache

import numpy as np

from evo_blotto.games.dilemma.kernel import U, below, draw
from evo_blotto.games.dilemma.strategies import MOST_STRATEGIES
from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.compiling import compiled, inlined
from evo_blotto.settings import InputError, checked, whole


def check(side: int, radius: int, bias: float = 1) -> None:
    """Refuse a neighbourhood that doesn't fit, or leaves nobody far. The kernels rely on this."""
    width = 2 * checked("radius", radius, whole(1, 500)) + 1
    if width > side:
        raise InputError(
            f"a neighbourhood of radius {radius} needs a side of {width} or more, "
            f"and the grid's is {side}"
        )
    if width == side and bias < 1:
        raise InputError(
            f"with radius {radius} on a side of {side} everyone is a neighbour, so bias must be 1"
        )


@lru_cache(maxsize=2)
def neighbors(side: int, radius: int, itself: bool) -> Array:
    """Return a row of neighbours for each player. It is read-only, since it is shared."""
    check(side, radius)
    players = np.arange(side * side, dtype=np.uint32).reshape(side, side)
    steps = range(-radius, radius + 1)
    columns = []
    for down in steps:
        for across in steps:
            if itself or (down, across) != (0, 0):
                shifted = np.roll(players, (-down, -across), axis=(0, 1))
                columns.append(shifted.ravel())
    table = np.stack(columns, axis=1)
    table.flags.writeable = False
    return table


@inlined
def _wrapped(place: int, side: int) -> int:
    """Return `place % side` for a place less than a side off the grid, without a division."""
    return place + side * (place < 0) - side * (place >= side)


@compiled
def near_or_far(side: int, radius: int, bias: float, games: int, seed: int) -> Array:
    """Draw each game's opponent: a neighbour with probability `bias`, or else a non-neighbour."""
    width = 2 * radius + 1
    # Every step from a player to another, counted from its square's corner: the neighbours first.
    steps = np.empty((side * side - 1, 2), np.int32)
    near = 0
    far = width * width - 1
    for down in range(side):
        for across in range(side):
            if down >= width or across >= width:
                steps[far, 0] = down - radius
                steps[far, 1] = across - radius
                far = far + 1
            elif down != radius or across != radius:
                steps[near, 0] = down - radius
                steps[near, 1] = across - radius
                near = near + 1
    opponents = np.empty((side * side, games), np.uint32)
    threshold = U(round(bias * 2**24))
    for player in range(side * side):
        row, column = divmod(player, side)
        for game in range(games):
            bits = draw(seed, player * games + game)
            is_near = (bits & U(2**24 - 1)) < threshold
            step = below(bits, near) if is_near else near + below(bits, far - near)
            their_row = _wrapped(row + steps[step, 0], side)
            their_column = _wrapped(column + steps[step, 1], side)
            opponents[player, game] = their_row * side + their_column
    return opponents


#: Payouts, for each a bit for every strategy that earns it, and where to start in both.
Candidates = tuple[Array, Array, int]
#: The strategy that a set of bits stands for, or SEVERAL.
SEVERAL = 255
STRATEGY_OF = np.full(1 << MOST_STRATEGIES, SEVERAL, np.uint8)
STRATEGY_OF[1 << np.arange(MOST_STRATEGIES)] = range(MOST_STRATEGIES)


@inlined
def _best_of(
    first: Candidates, second: Candidates, third: Candidates, best: Candidates, count: int
) -> None:
    """Place by place, `best` gets the top payout of the three, and all strategies that earn it."""
    for i in range(count):
        one = U(first[2] + i)
        two = U(second[2] + i)
        three = U(third[2] + i)
        out = U(best[2] + i)
        a = first[0][one]
        b = second[0][two]
        c = third[0][three]
        top = a if a > b else b
        top = top if top > c else c
        best[1][out] = (
            first[1][one] * (a == top) | second[1][two] * (b == top) | third[1][three] * (c == top)
        )
        best[0][out] = top


@inlined
def _one_of_the_best(
    strategies: Array, payouts: Array, row: int, column: int, radius: int, best: float, seed: int
) -> int:
    """Return the strategy of a neighbour that earned `best`, drawn by reservoir sampling."""
    side = len(strategies)
    seen = 0
    chosen = 0
    stream = np.int64(draw(seed, row * side + column))
    for down in range(-radius, radius + 1):
        for across in range(-radius, radius + 1):
            y = _wrapped(row + down, side)
            x = _wrapped(column + across, side)
            if payouts[y, x] == best:
                seen += 1
                if not below(draw(stream, seen), seen):
                    chosen = strategies[y, x]
    return chosen


@compiled
def imitate(strategies: Array, payouts: Array, radius: int, seed: int) -> Array:
    """Give each square its best-paid neighbour's strategy, if that earned strictly more.

    Among equals the lot decides. The best in a square is the best of its columns' bests, so the
    work grows with the radius and not the area.
    """
    side = len(strategies)
    bits = np.empty((side, side), np.uint16)
    following = np.empty((side, side), np.uint8)
    for row in range(side):
        for column in range(side):
            bits[row, column] = 1 << np.int64(strategies[row, column])
    paid = payouts.reshape(-1)
    played = bits.reshape(-1)
    tops = np.empty(side + 2 * radius)
    top_kinds = np.empty(side + 2 * radius, np.uint16)
    best = np.empty(side)
    kinds = np.empty(side, np.uint16)
    of_columns = (tops, top_kinds, radius)
    of_squares = (best, kinds, 0)
    for row in range(side):
        for step in range(1, radius + 1):
            up = _wrapped(row - step, side) * side
            down = _wrapped(row + step, side) * side
            so_far = of_columns if step > 1 else (paid, played, row * side)
            _best_of((paid, played, up), (paid, played, down), so_far, of_columns, side)
        # Each end gets a copy of the other, since the grid wraps around.
        for i in range(radius):
            for edge, source in ((i, side + i), (side + radius + i, radius + i)):
                tops[edge] = tops[source]
                top_kinds[edge] = top_kinds[source]
        for step in range(1, radius + 1):
            so_far = of_squares if step > 1 else of_columns
            _best_of(
                (tops, top_kinds, radius - step),
                (tops, top_kinds, radius + step),
                so_far,
                of_squares,
                side,
            )
        for column in range(side):
            own = bits[row, column]
            offered = kinds[column]
            kinds[column] = offered if best[column] > payouts[row, column] else own
        for column in range(side):
            following[row, column] = STRATEGY_OF[kinds[column]]
            if following[row, column] == SEVERAL:
                following[row, column] = _one_of_the_best(
                    strategies, payouts, row, column, radius, best[column], seed
                )
    return following


@compiled
def census(strategies: Array, payouts: Array, count: int) -> tuple[Array, Array]:
    """Return how many play each strategy, and their summed payouts."""
    # Four tallies side by side, since neighbours tend to be alike and would wait for the same sum.
    players = np.zeros((4, count), np.int64)
    sums = np.zeros((4, count))
    for player in range(len(strategies)):
        players[player & 3, strategies[player]] += 1
        sums[player & 3, strategies[player]] += payouts[player]
    return players.sum(axis=0), sums.sum(axis=0)
