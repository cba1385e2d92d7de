"""One match is played tick by tick, for replays and for controllers written in Python."""

import math
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.games.pong import kernel
from evo_blotto.games.pong.rules import Rules
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import SEED, InputError, checked, choice

BUILT_IN = {"follower": kernel.FOLLOWER, "predictor": kernel.PREDICTOR, "still": kernel.STILL}


class State(NamedTuple):
    """A controller sees this, in units and units a tick. It always seems to defend x = -200.

    Args:
        ball_x: The ball's place along the court.
        ball_y: Its place across the court.
        ball_vx: Its velocity along the court.
        ball_vy: Its velocity across the court.
        y: The paddle's own place.
        velocity: Its own velocity.
        opponent_y: The other paddle's place.
        opponent_velocity: That paddle's velocity.
    """

    ball_x: float
    ball_y: float
    ball_vx: float
    ball_vy: float
    y: float
    velocity: float
    opponent_y: float
    opponent_velocity: float


class Controller:
    """A controller is a built-in one by name, or a network by its weights and its rules.

    Args:
        strategy: A network's weights, or the name of a built-in paddle.
        rules: The game's rules.
    """

    def __init__(self, strategy: Any, rules: Rules | None = None) -> None:
        rules = rules or Rules()
        if isinstance(strategy, str):
            name = checked("a controller's name", strategy, choice(BUILT_IN))
            strategy = [BUILT_IN[name]]
        else:
            _check_weights(strategy, rules.network.size)
        self.genomes = np.array([strategy])
        self.rules = rules

    def side(self) -> kernel.Side:
        return kernel.side(self.rules, self.genomes, 1)

    def tick(self, state: State) -> float:
        """Return the velocity that the paddle wants."""
        side = self.side()
        wanted = np.zeros(1, kernel.F)
        side.nets.weights[:] = side.genomes.T
        speed = kernel.BALL_SPEED
        units = np.array([200, 200, speed, speed, 200, 5, 200, 5])
        side.nets.values[: len(state), 0] = np.array(state) / units
        kernel.decide(side, wanted, kernel.F(1), 1)
        return float(wanted[0])


def _check_weights(weights: Any, needed: int) -> None:
    if np.shape(weights) != (needed,):
        raise InputError(f"this network needs {needed} weights, and got {np.size(weights)}")
    for weight in weights:
        if not isinstance(weight, Real) or not abs(float(weight)) <= 1000:
            raise InputError("every weight must be a number within ±1,000")


class Rally(NamedTuple):
    #: The match's ticks, the returns of both sides together, and each side's points, when it ended.
    ticks: int
    returns: int
    score: tuple[int, int]


class Match(NamedTuple):
    rallies: list[Rally]
    #: After each tick: the ball's x and y, and each paddle's y.
    frames: Array
    #: The balls that each side has returned.
    returns: list[int]

    @property
    def score(self) -> tuple[int, int]:
        return self.rallies[-1].score


def play(left: Any, right: Any, rules: Rules | None = None, seed: int = 0) -> Match:
    """Play a match between any two controllers.

    Args:
        left: A built-in name, weights, a `Controller`, or an object of your own with `tick`.
        right: The same for the other paddle.
        rules: The game's rules.
        seed: It decides the serves.
    """
    match = OngoingMatch(left, right, rules, checked("seed", seed, SEED) % 2**63)
    frames = []
    while match.going:
        frames.append(match.tick())
    returns = match.field.counts[kernel.RETURNS : kernel.RETURNS + 2, 0]
    return Match(match.rallies, np.array(frames), returns.tolist())


class OngoingMatch:
    """This match goes on a tick at a time. It takes what `play` takes."""

    def __init__(self, left: Any, right: Any, rules: Rules | None, seed: int) -> None:
        self.players = [
            player if hasattr(player, "tick") else Controller(player, rules)
            for player in (left, right)
        ]
        self.first, self.second = map(_side, self.players)
        self.field = kernel.court(rules or Rules(), 1)
        self.shown = np.zeros(kernel.VELOCITY, kernel.F)
        self.rallies: list[Rally] = []
        self.ticks = 0
        self.going = True
        row = np.zeros(1, int)
        kernel.start_one(self.field, self.first, self.second, matches(row, row, np.array([seed])))

    def tick(self) -> list[float]:
        """Play a tick, and return the ball's x and y, and each paddle's y."""
        state = self.field.state[:, 0]
        counts = self.field.counts[:, 0]
        for who, side in enumerate((self.first, self.second)):
            if side.kind == kernel.EXTERNAL:
                state[kernel.WANTED + who] = _ask(self.players[who], state, who)
        self.going = kernel.tick_one(self.field, self.first, self.second, self.shown)
        self.ticks += 1
        if counts[kernel.RALLIES] > len(self.rallies):
            returns = int(counts[kernel.RETURNS] + counts[kernel.RETURNS + 1])
            score = (int(counts[kernel.POINTS]), int(counts[kernel.POINTS + 1]))
            self.rallies.append(Rally(self.ticks, returns, score))
        shown = self.shown.tolist()
        ball_x = shown[kernel.X] * (200 / kernel.LEG)  # The kernel counts it in ticks.
        return [ball_x, shown[kernel.Y], shown[kernel.PADDLE], shown[kernel.PADDLE + 1]]


def _side(player: Any) -> kernel.Side:
    """The kernel moves a plain `Controller`. Any other, even a subclass, is asked at each tick."""
    if type(player) is Controller:
        return player.side()
    return kernel.side(Rules(), np.array([[kernel.EXTERNAL]]), 1)


def matches(lefts: Array, rights: Array, seeds: Array) -> Array:
    """Return rows for the kernel. The first serve's direction alternates with the seed."""
    signs = 1 - 2 * (seeds % 2)
    return np.column_stack([lefts, rights, seeds, signs]).astype(np.int64)


def _ask(player: Any, state: Array, who: int) -> float:
    """Ask a Python controller for its velocity. The right side sees the field turned round."""
    turn = 1 if who == 0 else -1
    seen = (turn * state).tolist()
    opponent = 1 - who
    speed = float(kernel.BALL_SPEED)
    view = State(
        ball_x=seen[kernel.X] * speed,
        ball_y=seen[kernel.Y],
        ball_vx=seen[kernel.HEADING] * speed,
        ball_vy=seen[kernel.VY],
        y=seen[kernel.PADDLE + who],
        velocity=seen[kernel.VELOCITY + who],
        opponent_y=seen[kernel.PADDLE + opponent],
        opponent_velocity=seen[kernel.VELOCITY + opponent],
    )
    wanted = player.tick(view)
    is_number = np.ndim(wanted) == 0 and np.asarray(wanted).dtype.kind in "iuf"
    if not is_number or math.isnan(wanted):
        raise InputError(f"{type(player).__name__}.tick must return a velocity, not {wanted!r}")
    fastest = float(kernel.PADDLE_SPEED)
    return turn * min(max(float(wanted), -fastest), fastest)
