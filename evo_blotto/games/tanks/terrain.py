"""These functions make maps, and find what can be seen across them.

The origin is the field's centre. A map looks the same when turned half a circle, and since that
only changes signs, even rounding treats both colours alike. A mountain is a row of left, bottom,
right and top.
"""

import math
import random
from functools import lru_cache

import numpy as np

from evo_blotto.games.tanks.rules import HALF_HEIGHT, HALF_WIDTH, HEADINGS, TANK_RADIUS, TEAM
from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.compiling import compiled, inlined

#: Where blue's four tanks and its base start. Red's are opposite.
HOME = np.array([(-330.0, -150.0), (-330.0, -50.0), (-330.0, 50.0), (-330.0, 150.0), (-400.0, 0.0)])
#: Mountains stay within this x and y of the centre, and this far apart, to leave a way through.
MIDFIELD = (270.0, 230.0)
GAP = 45.0
#: One mountain over all of the midfield. A way round it is clear on every map.
WHOLE_MIDDLE = np.array([[-MIDFIELD[0], -MIDFIELD[1], *MIDFIELD]])
#: The most points on a route. It turns at most three times at each mountain.
STOPS = 40

#: The first half of the headings, as complex numbers. No part is quite 0, so that each can divide.
_HALF = np.exp(2j * np.pi * np.arange(HEADINGS // 2) / HEADINGS) + 1e-30j
COS = np.concatenate([_HALF.real, -_HALF.real])
SIN = np.concatenate([_HALF.imag, -_HALF.imag])
SECANT = 1 / COS
COSECANT = 1 / SIN

Rock = tuple[float, float, float, float]


@lru_cache(maxsize=1024)
def mountains(seed: int, count: int) -> Array:
    """Return the map with that seed: mountains with sides of 50 to 100, in opposite pairs."""
    draw = random.Random(seed).uniform
    while True:
        placed: list[Rock] = []
        for _ in range(100):  # A crowded start can leave no room, and is then given up.
            if len(placed) == count:
                return np.array(placed).reshape(-1, 4)
            wide = draw(25, 50)
            high = draw(25, 50)
            x = draw(0, MIDFIELD[0] - wide)
            y = draw(-1, 1) * (MIDFIELD[1] - high)
            new = (x - wide, y - high, x + wide, y + high)
            twin = (-x - wide, -y - high, -x + wide, -y + high)
            if all(_gap(new, other) >= GAP for other in [*placed, twin]):
                placed += [new, twin]


def _gap(rock: Rock, other: Rock) -> float:
    """Return the wider of the gaps in x and in y between two mountains."""
    left, bottom, right, top = rock
    other_left, other_bottom, other_right, other_top = other
    return max(other_left - right, other_bottom - top, left - other_right, bottom - other_top)


@inlined
def _intersection(
    rocks: Array, rock: int, x: float, y: float, per_x: float, per_y: float
) -> tuple[float, float]:
    """Return where a line enters and leaves a mountain, by the slab method.

    If it misses, it leaves first. `per_x` is 1 over its step in x.
    """
    left = (rocks[rock, 0] - x) * per_x
    right = (rocks[rock, 2] - x) * per_x
    bottom = (rocks[rock, 1] - y) * per_y
    top = (rocks[rock, 3] - y) * per_y
    enters = max(min(left, right), min(bottom, top))
    leaves = min(max(left, right), max(bottom, top))
    return enters, leaves


@inlined
def rays(rocks: Array, x: float, y: float, heading: int) -> tuple[float, float]:
    """Return the distance to a mountain or the edge along that heading, and the opposite way."""
    per_x = SECANT[heading]
    per_y = COSECANT[heading]
    across = HALF_WIDTH * abs(per_x)
    up = HALF_HEIGHT * abs(per_y)
    ahead = min(across - x * per_x, up - y * per_y)
    behind = min(across + x * per_x, up + y * per_y)
    for rock in range(len(rocks)):
        enters, leaves = _intersection(rocks, rock, x, y, per_x, per_y)
        ahead = min(ahead, enters if (enters <= leaves) & (enters >= 0) else math.inf)
        behind = min(behind, -leaves if (enters <= leaves) & (leaves <= 0) else math.inf)
    return ahead, behind


@inlined
def line_of_sight(rocks: Array, x: float, y: float, dx: float, dy: float) -> bool:
    """Tell whether no mountain lies between a point and the one that far from it."""
    per_x = 1 / dx
    per_y = 1 / dy
    blocked = False
    for rock in range(len(rocks)):
        enters, leaves = _intersection(rocks, rock, x, y, per_x, per_y)
        blocked |= max(enters, 0.0) <= min(leaves, 1.0)
    return not blocked


@inlined
def collides(rocks: Array, x: float, y: float) -> bool:
    """Tell whether a tank there would overlap a mountain."""
    touching = False
    for rock in range(len(rocks)):
        outside = max(
            rocks[rock, 0] - x, rocks[rock, 1] - y, x - rocks[rock, 2], y - rocks[rock, 3]
        )
        touching |= outside < TANK_RADIUS
    return touching


@compiled
def views(rocks: Array, x: Array, y: Array, headings: Array) -> Array:
    """Return how far one can see from each point along its heading."""
    seen = np.zeros(len(x))
    for i in range(len(x)):
        seen[i] = rays(rocks, x[i], y[i], headings[i] % HEADINGS)[0]
    return seen


@compiled
def _visibility_graph(rocks: Array, points: Array) -> Array:
    """Return the distance between each two points, or infinity where a mountain is in the way."""
    lengths = np.zeros((len(points), len(points)))
    for i in range(len(points)):
        for j in range(len(points)):
            dx = points[j, 0] - points[i, 0]
            dy = points[j, 1] - points[i, 1]
            is_clear = line_of_sight(rocks, points[i, 0], points[i, 1], dx, dy)
            lengths[i, j] = math.hypot(dx, dy) if is_clear else math.inf
    return lengths


def routes(rocks: Array) -> Array:
    """Return the corners on each blue tank's shortest way to the red base, padded with that base.

    The ways are found by Bellman–Ford, among the points that can see each other.
    """
    outward = np.array([-1, -1, 1, 1])
    left, bottom, right, top = (rocks + 2 * TANK_RADIUS * outward).T
    corners = np.column_stack([left, bottom, right, bottom, right, top, left, top]).reshape(-1, 2)
    # Point 0 is the red base, and the tanks come next.
    points = np.concatenate([-HOME[TEAM:], HOME[:TEAM], corners])
    lengths = _visibility_graph(rocks + 1.6 * TANK_RADIUS * outward, points)
    np.fill_diagonal(lengths, np.inf)
    lengths[0, 0] = 0  # Only at the base may a route stand still.

    to_base = lengths[:, 0]
    for _ in points:
        to_base = (lengths + to_base).min(axis=1)
    onward = (lengths + to_base).argmin(axis=1)

    here = np.arange(1, TEAM + 1)
    stops = []
    for _ in range(STOPS):
        here = onward[here]
        stops.append(here)
    return points[np.array(stops).T]
