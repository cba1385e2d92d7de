"""These kernels hold the rules of Pong.

Matches are played side by side in lanes, and a lane is refilled as its match ends. The ball's
horizontal speed never changes, so it takes exactly LEG ticks from the centre to a paddle. All lanes
therefore meet their paddles on the same ticks, and between those a tick has no branch, and nothing
to tunnel through.
"""

import math
from typing import NamedTuple

import numpy as np

from evo_blotto.games.pong.rules import INPUTS, Rules
from evo_blotto.numerics import random_bits
from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.compiling import compiled, inlined
from evo_blotto.numerics.network import Network
from evo_blotto.numerics.network_lanes import Networks, forward, networks

F = np.float32
HALF_LENGTH = F(200)
HALF_WIDTH = F(150)
HALF_PADDLE = F(18.75)
LEG = 30
BALL_SPEED = F(HALF_LENGTH / LEG)
PADDLE_SPEED = F(5)
SERVE_SPEED = F(5)
LANES = 64
#: A network's inputs are in these units: the ball's place and velocity, and then each paddle's.
BALL_UNITS = (F(LEG), HALF_LENGTH, F(1), BALL_SPEED)
PADDLE_UNITS = (HALF_LENGTH, PADDLE_SPEED)
UNITS = BALL_UNITS + PADDLE_UNITS + PADDLE_UNITS

#: Who moves a paddle. Python does for an EXTERNAL.
NETWORK, STILL, FOLLOWER, PREDICTOR, EXTERNAL = range(5)
#: The rows of `Court.state`. The ball's x is counted in ticks from the centre.
#: Paddles' rows come in pairs, left first.
X = 0
HEADING = 1
Y = 2
VY = 3
PADDLE = 4
VELOCITY = 6
WANTED = 8
#: The rows of `Court.counts`. Those before RALLY_TICKS are a match's result.
#: MISSED sums the distances missed by, and OFF_CENTRE those from the paddle's middle to every ball.
POINTS = 0
RETURNS = 2
MISSED = 4
OFF_CENTRE = 6
TICKS = 8
RALLIES = 9
RALLY_TICKS = 10
RNG = 11
SIGN = 12
MATCH = 13


class Side(NamedTuple):
    kind: int
    #: A network's weights in each row.
    genomes: Array
    #: Their inputs are also what the other kinds of controller read.
    nets: Networks


class Court(NamedTuple):
    points: int
    rallies: int
    rally_ticks: int
    noise: float
    state: Array
    counts: Array


def court(rules: Rules, lanes: int = LANES) -> Court:
    state = np.zeros((WANTED + 2, lanes), F)
    counts = np.zeros((MATCH + 1, lanes), np.int64)
    return Court(rules.points, rules.rallies, rules.rally_ticks, rules.bounce_noise, state, counts)


def side(rules: Rules, genomes: Array, lanes: int = LANES) -> Side:
    """Genomes of one gene stand for the built-in controller with that number."""
    if genomes.shape[1] == 1:
        kind = int(genomes[0, 0])
        no_weights = np.zeros((len(genomes), 0), F)
        only_inputs = networks(Network([INPUTS, 1]), lanes)
        return Side(kind, no_weights, only_inputs)
    nets = networks(rules.network, lanes, raw=False)
    return Side(NETWORK, np.ascontiguousarray(genomes, F), nets)


@inlined
def _observe(state: Array, inputs: Array, who: int, n: int) -> None:
    """The right side sees the field turned half a circle, so one network can play either side."""
    rows = (X, Y, HEADING, VY, PADDLE + who, VELOCITY + who, PADDLE + 1 - who, VELOCITY + 1 - who)
    for i in range(8):
        seen = inputs[i]
        real = state[np.int64(rows[i])]
        scale = F(1 - 2 * who) / UNITS[i]
        for lane in range(n):
            seen[lane] = real[lane] * scale


@inlined
def decide(player: Side, wanted: Array, turn: np.float32, n: int) -> None:
    """Set each controller's wanted velocity from its inputs. `turn` is -1 on the right side."""
    seen = player.nets.values
    if player.kind == NETWORK:
        forward(player.nets, n)
        output = seen[len(seen) - 1]
        for lane in range(n):
            wanted[lane] = turn * PADDLE_SPEED * output[lane]
    elif player.kind != EXTERNAL:
        for lane in range(n):
            goal = seen[1, lane] * HALF_LENGTH
            if player.kind == PREDICTOR:
                # Follow the ball as if there were no walls, then fold its path back at each.
                goal += seen[3, lane] * BALL_SPEED * (seen[0, lane] + 1) * LEG
                folded = abs((goal - HALF_WIDTH) % (4 * HALF_WIDTH) - 2 * HALF_WIDTH) - HALF_WIDTH
                approaching = seen[2, lane] < 0
                goal = folded * approaching  # While the ball leaves, wait in the middle.
            gap = 0 if player.kind == STILL else goal - seen[4, lane] * HALF_LENGTH
            wanted[lane] = turn * min(max(gap, -PADDLE_SPEED), PADDLE_SPEED)


@inlined
def _tick(state: Array, left: Side, right: Side, n: int) -> None:
    for who in range(2):
        player = right if who else left
        _observe(state, player.nets.values, who, n)
        decide(player, state[WANTED + who], F(1 - 2 * who), n)
    for who in range(2):
        place = state[PADDLE + who]
        velocity = state[VELOCITY + who]
        wanted = state[WANTED + who]
        for lane in range(n):
            moved = min(
                max(place[lane] + wanted[lane], HALF_PADDLE - HALF_WIDTH), HALF_WIDTH - HALF_PADDLE
            )
            step = moved - place[lane]
            place[lane] = moved
            velocity[lane] = step
    x = state[X]
    heading = state[HEADING]
    y = state[Y]
    vy = state[VY]
    for lane in range(n):
        moved = y[lane] + vy[lane]
        inside = min(max(moved, -HALF_WIDTH), HALF_WIDTH)
        x[lane] = x[lane] + heading[lane]
        y[lane] = inside + (inside - moved)
        vy[lane] = vy[lane] if inside == moved else -vy[lane]


@inlined
def _draw(counts: Array) -> np.float32:
    counts[RNG] = np.uint32(counts[RNG] + random_bits.STRIDE)
    return random_bits.uniform(np.uint32(counts[RNG]))


@inlined
def _serve(state: Array, counts: Array) -> None:
    """A rally starts with all in the middle. Serves go to each side in turn."""
    for row in range(len(state)):
        state[row] = 0
    state[HEADING] = counts[SIGN] * (1 - 2 * (counts[RALLIES] % 2))
    state[VY] = counts[SIGN] * SERVE_SPEED * (2 * _draw(counts) - 1)
    counts[RALLY_TICKS] = 0


@inlined
def _start(field: Court, left: Side, right: Side, lane: int, matches: Array, number: int) -> None:
    counts = field.counts[:, lane]
    match = matches[number]
    for row in range(len(counts)):
        counts[row] = 0
    for who in range(2):
        player = right if who else left
        for gene in range(player.genomes.shape[1]):
            player.nets.weights[gene, lane] = player.genomes[match[who], gene]
    counts[RNG] = random_bits.counter(match[2], 0)
    counts[SIGN] = match[3]
    counts[MATCH] = number
    _serve(field.state[:, lane], counts)


@inlined
def _judge(field: Court, lane: int) -> bool:
    """Judge a hit or a miss, if the ball is at a paddle. Return whether the match goes on."""
    state = field.state[:, lane]
    counts = field.counts[:, lane]
    counts[TICKS] += LEG
    counts[RALLY_TICKS] += LEG
    who = 1 if state[X] > 0 else 0
    over = counts[RALLY_TICKS] >= field.rally_ticks
    if state[X] and not over:
        gap = abs(state[Y] - state[PADDLE + who]) - HALF_PADDLE
        counts[OFF_CENTRE + who] += int(gap + HALF_PADDLE)
        if gap > 0:
            counts[POINTS + 1 - who] += 1
            counts[MISSED + who] += int(gap)
            over = True
        else:
            # A normal draw, by the Box–Muller transform.
            radius = math.sqrt(-2 * math.log(1 - _draw(counts)))
            noise = radius * math.cos(2 * math.pi * _draw(counts))
            deflected = state[VY] + state[VELOCITY + who] + counts[SIGN] * field.noise * noise
            state[HEADING] = -state[HEADING]
            state[VY] = min(max(deflected, -BALL_SPEED), BALL_SPEED)
            counts[RETURNS + who] += 1
    if over:
        counts[RALLIES] += 1
        if (
            counts[RALLIES] == field.rallies
            or max(counts[POINTS], counts[POINTS + 1]) == field.points
        ):
            return False
        _serve(state, counts)
    return True


@inlined
def _move_lane(array: Array, source: int, target: int) -> None:
    for row in range(len(array)):
        array[row, target] = array[row, source]


@compiled
def play_all(field: Court, left: Side, right: Side, matches: Array) -> Array:
    """Play the matches. Each is a row of `left`, a row of `right`, a seed, and a sign.

    The opposite sign gives the same luck on the field turned half a circle.
    """
    results = np.zeros((len(matches), RALLY_TICKS), np.int64)
    busy = min(LANES, len(matches))
    started = busy
    for lane in range(busy):
        _start(field, left, right, lane, matches, lane)
    while busy:
        width = (busy + 7) // 8 * 8  # Whole vectors, though some lanes are idle.
        for _ in range(LEG):
            _tick(field.state, left, right, width)
        for lane in range(busy - 1, -1, -1):
            if _judge(field, lane):
                continue
            for row in range(RALLY_TICKS):
                results[field.counts[MATCH, lane], row] = field.counts[row, lane]
            if started < len(matches):
                _start(field, left, right, lane, matches, started)
                started += 1
            else:
                busy -= 1
                _move_lane(field.counts, busy, lane)
                for array in (field.state, left.nets.weights, right.nets.weights):
                    _move_lane(array, busy, lane)
    return results


@compiled
def start_one(field: Court, left: Side, right: Side, matches: Array) -> None:
    _start(field, left, right, 0, matches, 0)


@compiled
def tick_one(field: Court, left: Side, right: Side, shown: Array) -> bool:
    """Play one tick of the match in lane 0, and return whether the match goes on.

    `shown` gets the state before any new serve.
    """
    _tick(field.state, left, right, 1)
    for row in range(len(shown)):
        shown[row] = field.state[row, 0]
    return int(field.state[X, 0]) % LEG != 0 or _judge(field, 0)
