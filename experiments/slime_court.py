"""Slime volleyball, by the rules of David Ha's SlimeVolley-v0 (2020).

A court is an array with a row for the left slime, the right slime and the ball: x, y and the speeds along both.
"""

import math

import numba
import numpy as np

X, Y, VX, VY = range(4)
BALL = 2
#: The first cell of this row counts the ticks for which the ball is still held.
CLOCK = 3
TICK = 1 / 30
GRAVITY = -29.4
GROUND = 1.5
NUDGE = 0.1
TICKS = 3000
POINTS = 5


@numba.njit
def new_court():
    court = np.zeros((4, 4))
    court[0, X], court[1, X] = -12, 12
    court[:BALL, Y] = GROUND
    serve(court)
    return court


@numba.njit
def serve(court):
    court[BALL, X], court[BALL, Y] = 0, 12
    court[BALL, VX], court[BALL, VY] = np.random.uniform(-20, 20), np.random.uniform(10, 25)
    court[CLOCK, 0] = 30


@numba.njit(inline="always")
def observe(court, side, seen):
    """Each player sees itself on the right, and the other slime mirrored to the right too."""
    turn = 2 * side - 1
    for place, (row, sign) in enumerate(((side, turn), (BALL, turn), (1 - side, -turn))):
        seen[4 * place + X] = 0.1 * sign * court[row, X]
        seen[4 * place + Y] = 0.1 * court[row, Y]
        seen[4 * place + VX] = 0.1 * sign * court[row, VX]
        seen[4 * place + VY] = 0.1 * court[row, VY]


@numba.njit(inline="always")
def move_slime(court, side, toward, away, jump):
    turn = 2 * side - 1
    court[side, VY] += GRAVITY * TICK
    if court[side, Y] <= GROUND + NUDGE * TICK:
        court[side, VY] = 13.5 * jump
    court[side, VX] = 17.5 * turn * (int(away) - int(toward))
    court[side, X] += court[side, VX] * TICK
    court[side, Y] += court[side, VY] * TICK
    if court[side, Y] <= GROUND:
        court[side, Y], court[side, VY] = GROUND, 0
    distance = turn * court[side, X]
    if not 2 < distance < 22.5:
        court[side, X], court[side, VX] = turn * min(max(distance, 2), 22.5), 0


@numba.njit(inline="always")
def bounce(court, x, y, vx, vy, radius):
    """The ball is pushed out of a round body, and its speed relative to that is mirrored."""
    across, up = court[BALL, X] - x, court[BALL, Y] - y
    reach = radius + 0.5
    if across**2 + up**2 < reach**2:
        distance = math.sqrt(across**2 + up**2)
        across, up = across / distance, up / distance
        push = NUDGE * math.ceil((reach - distance) / NUDGE)
        along = (court[BALL, VX] - vx) * across + (court[BALL, VY] - vy) * up
        court[BALL, X] += push * across
        court[BALL, Y] += push * up
        court[BALL, VX] -= 2 * along * across
        court[BALL, VY] -= 2 * along * up


@numba.njit(inline="always")
def move_ball(court):
    """Return 1 if the left side has won a point, -1 if the right has, and else 0."""
    before = court[BALL, X]
    if court[CLOCK, 0] > 0:
        court[CLOCK, 0] -= 1
    else:
        court[BALL, VY] += GRAVITY * TICK
        slowing = min(1.0, 22.5 / math.sqrt(court[BALL, VX] ** 2 + court[BALL, VY] ** 2 + 1e-30))
        court[BALL, VX] *= slowing
        court[BALL, VY] *= slowing
        court[BALL, X] += court[BALL, VX] * TICK
        court[BALL, Y] += court[BALL, VY] * TICK
    for side in range(2):
        bounce(court, court[side, X], court[side, Y], court[side, VX], court[side, VY], 1.5)
    bounce(court, 0.0, 3.5, 0.0, 0.0, 0.5)
    if abs(court[BALL, X]) >= 23.5:
        court[BALL, X] = math.copysign(23.5 - NUDGE * TICK, court[BALL, X])
        court[BALL, VX] *= -1
    if court[BALL, Y] <= 2:
        point = -1 if court[BALL, X] <= 0 else 1
        serve(court)
        return point
    if court[BALL, Y] >= 47.5:
        court[BALL, Y] = 47.5 - NUDGE * TICK
        court[BALL, VY] *= -1
    if court[BALL, Y] <= 3.5 and abs(before) > 1 >= court[BALL, X] * math.copysign(1, before):
        court[BALL, X] = math.copysign(1 + NUDGE * TICK, before)
        court[BALL, VX] *= -1
    return 0
