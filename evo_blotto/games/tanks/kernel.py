"""These kernels play a few games of tanks side by side, so that their networks run at once.

A game has ten bodies: blue's four tanks, blue's base, and then the same for red. Within a tick
everyone looks, then everyone moves, and then everyone fires, so the bodies' order favours nobody.
"""

import math
from typing import NamedTuple

from evo_blotto.games.tanks import rules as r
from evo_blotto.games.tanks.rules import TEAM
from evo_blotto.games.tanks.terrain import COS, SIN, collides, line_of_sight, rays
from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.compiling import compiled, inlined
from evo_blotto.numerics.network_lanes import Networks, forward

BODIES = 2 * (TEAM + 1)
#: Who drives a team.
NETWORK, IDLE, SCRIPTED, FLANKING = range(4)

#: The columns of a body.
X = 0
Y = 1
HEADING = 2
HEALTH = 3
SHOT = 4  # How far its shell flew in this tick.
TARGET = 5  # Whom it hit, or else -1.
WAIT = 6  # Counts down to the next shot.
STOP = 7  # Counts up along a scripted route.
GAP = 8  # The distance to the enemy base.
CLOSEST = 9  # The least GAP so far.
BUMPED = 10  # 1 once it has hit a mountain.
MET = 11  # 1 once an enemy has seen it within range, or hit it.
SHELLED = 12  # The damage that it did to the enemy base.
COLUMNS = 13

#: How a game ends, in the order in which the rules are tried.
ENDINGS = ("both_bases", "one_base", "both_teams", "one_team", "time")
BOTH_BASES, ONE_BASE, BOTH_TEAMS, ONE_TEAM, TIME = range(5)
#: The columns of an outcome. The winner is 1 for blue, -1 for red and 0 for a draw.
#: TICKS is 0 while the game is on.
ENDING, WINNER, TICKS = range(3)

TOUCH = r.TANK_RADIUS + r.BASE_RADIUS
#: A hair narrower, since team-mates can start on the cone's edge, and rounding must not decide.
CONE = math.cos(math.radians(r.CONE / 2 - 1e-6)) ** 2
HALF_TURN = math.tan(math.pi / r.HEADINGS)


class Field(NamedTuple):
    """These are games in progress. The first axis of each array is the game."""

    ticks: int
    speed: float
    drivers: tuple[int, int]
    rocks: Array
    #: For each side that follows routes, as if it were blue.
    routes: Array
    bodies: Array
    outcomes: Array
    #: Each has a lane for every tank that a network drives, game by game.
    movement: Networks
    turret: Networks


@inlined
def sense(bodies: Array, rocks: Array, me: int, inputs: Array, lane: int) -> None:
    """Set a tank's 17 inputs. The rays start along the turret and go round counter-clockwise."""
    x = bodies[me, X]
    y = bodies[me, Y]
    heading = int(bodies[me, HEADING])
    for ray in range(4):
        ahead, behind = rays(rocks, x, y, (heading + ray * (r.HEADINGS // 8)) % r.HEADINGS)
        inputs[ray, lane] = ahead * (1 / r.RAY_UNIT)
        inputs[ray + 4, lane] = behind * (1 / r.RAY_UNIT)
    # Then whether it sees each other body, its own team's first.
    row = 8
    first = 0 if me < TEAM else TEAM + 1
    for place in range(BODIES):
        other = first + place if first + place < BODIES else place - first
        if other == me:
            continue
        dx = bodies[other, X] - x
        dy = bodies[other, Y] - y
        along = dx * COS[heading] + dy * SIN[heading]
        squared = dx * dx + dy * dy
        inputs[row, lane] = 0
        in_cone = along * abs(along) > CONE * squared
        alive = bodies[other, HEALTH] > 0
        if (in_cone & alive) and line_of_sight(rocks, x, y, dx, dy):
            inputs[row, lane] = 1
            if place > TEAM and squared <= r.RANGE**2:
                bodies[other, MET] = 1
        row += 1


@inlined
def take_bearings(bodies: Array, me: int, inputs: Array, lane: int) -> None:
    """After `sense`, set two more inputs: for the nearest enemy tank in sight, and for the base.

    Each is how far left of the turret's line that lies, in its own radii and cut to ±1.
    """
    heading = int(bodies[me, HEADING])
    first = TEAM + 1 if me < TEAM else 0
    inputs[r.INPUTS, lane] = 0
    inputs[r.INPUTS + 1, lane] = 0
    nearest = math.inf
    for enemy in range(TEAM + 1):
        if not inputs[r.INPUTS - TEAM - 1 + enemy, lane]:
            continue
        dx = bodies[first + enemy, X] - bodies[me, X]
        dy = bodies[first + enemy, Y] - bodies[me, Y]
        aside = dy * COS[heading] - dx * SIN[heading]
        if enemy == TEAM:
            inputs[r.INPUTS + 1, lane] = min(max(aside / r.BASE_RADIUS, -1), 1)
        elif dx * dx + dy * dy < nearest:
            nearest = dx * dx + dy * dy
            inputs[r.INPUTS, lane] = min(max(aside / r.TANK_RADIUS, -1), 1)


@inlined
def _choose(movement: Array, turret: Array, lane: int) -> tuple[int, bool]:
    """Return the turn and whether to drive.

    The sums stand in for sigmoids, which keep their order and pass 0.5 where a sum passes 0.
    """
    last = len(turret) - 1
    clockwise = turret[last - 2, lane]
    hold = turret[last - 1, lane]
    counter = turret[last, lane]
    direction = -1 if clockwise >= counter else 1
    turn = 0 if hold >= max(clockwise, counter) else direction
    drive = movement[len(movement) - 1, lane] > 0
    return turn, drive


@inlined
def _follow(tank: Array, route: Array, flip: int, speed: float) -> tuple[int, bool]:
    """The scripted driver turns on the spot until it faces its route's next stop, then drives."""
    stop = int(tank[STOP])
    heading = int(tank[HEADING])
    dx = flip * route[stop, 0] - tank[X]
    dy = flip * route[stop, 1] - tank[Y]
    if dx * dx + dy * dy <= speed * speed / 3:
        tank[STOP] += 1
        return 0, False
    along = dx * COS[heading] + dy * SIN[heading]
    left = dy * COS[heading] - dx * SIN[heading]
    direction = 1 if left > 0 else -1
    turn = 0 if abs(left) <= HALF_TURN * along else direction
    drive = abs(left) <= 3 * HALF_TURN * along
    return turn, drive


@inlined
def _move(bodies: Array, rocks: Array, me: int, turn: int, step: float) -> None:
    """The edge, a mountain or a base stops a tank dead. Tanks pass each other."""
    heading = (int(bodies[me, HEADING]) + turn) % r.HEADINGS
    bodies[me, HEADING] = heading
    if not step:
        return
    x = bodies[me, X] + step * COS[heading]
    y = bodies[me, Y] + step * SIN[heading]
    if max(abs(x) - r.HALF_WIDTH, abs(y) - r.HALF_HEIGHT) > -r.TANK_RADIUS:
        return
    ours, theirs = (TEAM, BODIES - 1) if me < TEAM else (BODIES - 1, TEAM)
    gap = math.sqrt((bodies[theirs, X] - x) ** 2 + (bodies[theirs, Y] - y) ** 2) - TOUCH
    if collides(rocks, x, y):
        bodies[me, BUMPED] = 1
    elif gap >= 0 and (bodies[ours, X] - x) ** 2 + (bodies[ours, Y] - y) ** 2 >= TOUCH**2:
        bodies[me, X] = x
        bodies[me, Y] = y
        bodies[me, GAP] = gap
        bodies[me, CLOSEST] = min(gap, bodies[me, CLOSEST])


@inlined
def _aim(bodies: Array, rocks: Array, me: int) -> None:
    """Fire at the nearest enemy on the turret's line, within range and before any mountain."""
    bodies[me, TARGET] = -1
    bodies[me, WAIT] = max(0, bodies[me, WAIT] - 1)
    if bodies[me, WAIT] or not bodies[me, HEALTH]:
        return
    x = bodies[me, X]
    y = bodies[me, Y]
    heading = int(bodies[me, HEADING])
    first = TEAM + 1 if me < TEAM else 0
    target = -1
    nearest = math.inf
    for other in range(first, first + TEAM + 1):
        dx = bodies[other, X] - x
        dy = bodies[other, Y] - y
        along = dx * COS[heading] + dy * SIN[heading]
        aside = dy * COS[heading] - dx * SIN[heading]
        radius = r.BASE_RADIUS if other == first + TEAM else r.TANK_RADIUS
        if (abs(aside) <= radius) & (along > 0) & (bodies[other, HEALTH] > 0):
            distance = max(0.0, along - math.sqrt(radius * radius - aside * aside))
            if distance < nearest:
                target = other
                nearest = distance
    if nearest <= r.RANGE and nearest <= rays(rocks, x, y, heading)[0]:
        bodies[me, TARGET] = target
        bodies[me, SHOT] = nearest
        bodies[me, WAIT] = r.RELOAD


@inlined
def _strike(bodies: Array, me: int) -> None:
    target = int(bodies[me, TARGET])
    if target < 0:
        return
    quarter = min(3, int(4 * bodies[me, SHOT] / r.RANGE))
    base = target % (TEAM + 1) == TEAM
    damage = r.BASE_DAMAGE[quarter] if base else r.TANK_DAMAGE[quarter]
    bodies[target, HEALTH] = max(0, bodies[target, HEALTH] - damage)
    bodies[target, MET] = 1
    bodies[me, SHELLED] += damage * base


@inlined
def judge(bodies: Array, late: bool) -> tuple[int, int]:
    """Return the ending, or -1 if the game goes on, and the winner."""
    blue_base = bodies[TEAM, HEALTH]
    red_base = bodies[BODIES - 1, HEALTH]
    blue = False
    red = False
    for tank in range(TEAM):
        blue = blue | (bodies[tank, HEALTH] > 0)
        red = red | (bodies[TEAM + 1 + tank, HEALTH] > 0)
    healthier = int(blue_base > red_base) - int(red_base > blue_base)
    if not blue_base or not red_base:
        ending = ONE_BASE if healthier else BOTH_BASES
        return ending, healthier
    if not blue and not red:
        return BOTH_TEAMS, healthier
    if not blue or not red:
        winner = 1 if blue else -1
        return ONE_TEAM, winner
    ending = TIME if late else -1
    return ending, healthier


@inlined
def _lane(drivers: tuple[int, int], game: int, side: int) -> int:
    """Return the lane of a team's first tank. Only the teams that networks drive have lanes."""
    blue = int(drivers[0] == NETWORK)
    red = int(drivers[1] == NETWORK)
    return TEAM * (game * (blue + red) + side * blue)


@inlined
def _look(field: Field, game: int) -> None:
    bodies = field.bodies[game]
    rocks = field.rocks[game]
    for side in range(2):
        for tank in range(TEAM):
            me = side * (TEAM + 1) + tank
            if field.drivers[side] == NETWORK and bodies[me, HEALTH]:
                lane = _lane(field.drivers, game, side) + tank
                sense(bodies, rocks, me, field.movement.values, lane)
                if field.movement.layers[0] > r.INPUTS:
                    take_bearings(bodies, me, field.movement.values, lane)


@inlined
def _act(field: Field, game: int) -> None:
    bodies = field.bodies[game]
    rocks = field.rocks[game]
    for side in range(2):
        for tank in range(TEAM):
            me = side * (TEAM + 1) + tank
            if field.drivers[side] == IDLE or not bodies[me, HEALTH]:
                continue
            if field.drivers[side] == NETWORK:
                lane = _lane(field.drivers, game, side) + tank
                turn, drive = _choose(field.movement.values, field.turret.values, lane)
            else:
                turn, drive = _follow(
                    bodies[me], field.routes[game, side, tank], 1 - 2 * side, field.speed
                )
            _move(bodies, rocks, me, turn, field.speed * drive)
    # Red's tanks come one place later among the bodies, after blue's base.
    for tank in range(2 * TEAM):
        _aim(bodies, rocks, tank + tank // TEAM)
    for tank in range(2 * TEAM):
        _strike(bodies, tank + tank // TEAM)


@compiled
def play_out(field: Field, film: Array, every: int) -> None:
    """Play every game to its end.

    film[game, frame] gets the first columns of its bodies at every so many ticks.
    """
    games = len(field.bodies)
    tick = 0
    going = games
    lanes = _lane(field.drivers, games, 0)
    while going:
        tick += 1
        for game in range(games):
            if not field.outcomes[game, TICKS]:
                _look(field, game)
        for row in range(field.movement.layers[0]):
            seen = field.movement.values[row]
            copy = field.turret.values[row]
            for lane in range(lanes):
                copy[lane] = seen[lane]
        for net in range(2):
            forward(field.turret if net else field.movement, lanes)
        frame = (tick + every - 1) // every
        for game in range(games):
            if field.outcomes[game, TICKS]:
                continue
            _act(field, game)
            ending, winner = judge(field.bodies[game], tick == field.ticks)
            if ending >= 0:
                field.outcomes[game, ENDING] = ending
                field.outcomes[game, WINNER] = winner
                field.outcomes[game, TICKS] = tick
                going -= 1
            if ending >= 0 or tick == frame * every:
                for body in range(BODIES):
                    for column in range(film.shape[3]):
                        film[game, frame, body, column] = field.bodies[game, body, column]
