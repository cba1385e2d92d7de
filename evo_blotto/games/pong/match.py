"""One match, tick by tick: for replays, and for controllers written in Python."""

import math
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.games.network import weight_count
from evo_blotto.games.pong import kernel as k
from evo_blotto.games.pong.rules import Rules
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import SEED, InputError, checked, choice

BUILT_IN = {"follower": k.FOLLOWER, "predictor": k.PREDICTOR, "still": k.STILL}


class State(NamedTuple):
    """What a controller sees, in units and units a tick. It always seems to defend the left end, x = -200."""

    ball_x: float
    ball_y: float
    ball_vx: float
    ball_vy: float
    y: float
    velocity: float
    opponent_y: float
    opponent_velocity: float


class Controller:
    """A built-in controller by name, or a network by its weights and the rules that give its shape."""

    def __init__(self, strategy: Any, rules: Rules | None = None) -> None:
        rules = rules or Rules()
        if isinstance(strategy, str):
            strategy = [BUILT_IN[checked("a controller's name", strategy, choice(BUILT_IN))]]
        elif np.shape(strategy) != (needed := weight_count(rules.layers),):
            raise InputError(f"this network needs {needed} weights, and got {np.size(strategy)}")
        elif not all(
            isinstance(weight, Real) and abs(float(weight)) <= 1000 for weight in strategy
        ):
            raise InputError("every weight must be a number within ±1,000")
        self.genomes = np.array([strategy])
        self.rules = rules

    def side(self) -> k.Side:
        return k.side(self.rules, self.genomes, 1)

    def tick(self, state: State) -> float:
        side = self.side()
        wanted = np.zeros(1, k.F)
        side.nets.weights[:] = side.genomes.T
        side.nets.values[:8, 0] = np.array(state) / np.array(
            [200, 200, k.BALL_SPEED, k.BALL_SPEED, 200, 5, 200, 5]
        )
        k.decide(side, wanted, k.F(1), 1)
        return float(wanted[0])


class Rally(NamedTuple):
    #: The match's ticks, the returns of both sides together, and each side's points, when it ended.
    ticks: int
    returns: int
    score: tuple[int, int]


class Match(NamedTuple):
    rallies: list[Rally]
    #: After each tick: the ball's x and y, and each paddle's y.
    frames: Array

    @property
    def score(self) -> tuple[int, int]:
        return self.rallies[-1].score


def play(left: Any, right: Any, rules: Rules | None = None, seed: int = 0) -> Match:
    """A match between any two controllers: built-in names, weights, `Controller`s, or your own objects with `tick`."""
    seed = checked("seed", seed, SEED) % 2**63
    players = [
        player if hasattr(player, "tick") else Controller(player, rules) for player in (left, right)
    ]
    outsider = k.side(Rules(), np.array([[k.OUTSIDER]]), 1)
    first, second = (
        player.side() if type(player) is Controller else outsider for player in players
    )
    field = k.court(rules or Rules(), 1)
    shown = np.zeros(k.VELOCITY, k.F)
    frames = []
    rallies: list[Rally] = []
    state = field.state[:, 0]
    counts = field.counts[:, 0]
    going = True
    k.start_one(field, first, second, matches(np.zeros(1, int), np.zeros(1, int), np.array([seed])))
    while going:
        for who, side in enumerate((first, second)):
            if side is outsider:
                state[k.WANTED + who] = _ask(players[who], state, who)
        going = k.tick_one(field, first, second, shown)
        frames.append(shown.tolist())
        if counts[k.RALLIES] > len(rallies):
            score = int(counts[k.POINTS]), int(counts[k.POINTS + 1])
            rallies.append(
                Rally(len(frames), int(counts[k.RETURNS] + counts[k.RETURNS + 1]), score)
            )
    return Match(
        rallies, np.array(frames)[:, [k.X, k.Y, k.PADDLE, k.PADDLE + 1]] * [200 / k.LEG, 1, 1, 1]
    )


def matches(lefts: Array, rights: Array, seeds: Array) -> Array:
    """Rows for the kernel. Whether the first serve goes left or right alternates with the seed."""
    return np.column_stack([lefts, rights, seeds, 1 - 2 * (seeds % 2)]).astype(np.int64)


def _ask(player: Any, state: Array, who: int) -> float:
    turn = 1 - 2 * who
    speed = float(k.BALL_SPEED)
    x, heading, y, vy, *paddles = (turn * state[: k.WANTED]).tolist()
    wanted = player.tick(
        State(x * speed, y, heading * speed, vy, *paddles[who::2], *paddles[1 - who :: 2])
    )
    if np.ndim(wanted) or np.asarray(wanted).dtype.kind not in "iuf" or math.isnan(wanted):
        raise InputError(f"{type(player).__name__}.tick must return a velocity, not {wanted!r}")
    return turn * min(max(float(wanted), -float(k.PADDLE_SPEED)), float(k.PADDLE_SPEED))
