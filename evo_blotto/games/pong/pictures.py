"""A match of Pong as moving shapes."""

from typing import Any

import numpy as np

from evo_blotto.games.pong import kernel
from evo_blotto.games.pong.match import Match
from evo_blotto.numerics.arrays import Array
from evo_blotto.views.replay import Replay, Sprite, box
from evo_blotto.wording import counted


def replay(match: Match, title: str, left: str, right: str) -> Replay:
    paddle = box(6, 2 * float(kernel.HALF_PADDLE))
    sprites = [
        Sprite(box(1, 300), "#555555"),  # The centre line.
        Sprite(paddle, "#56B4E9"),
        Sprite(paddle, "#E69F00"),
        Sprite(box(4, 4), "#ffffff"),  # The ball.
    ]
    captions = [(0, f"{left}  0 : 0  {right}")]
    for rally in match.rallies:
        ours, theirs = rally.score
        captions.append((rally.ticks - 1, f"{left}  {ours} : {theirs}  {right}"))
    rallies = counted(len(match.rallies), "rally", "rallies")
    ours, theirs = match.score
    about = f"{left} is blue, and the match ends {ours} : {theirs} after {rallies}."
    return Replay(title, about, (420, 304), 60, sprites, _poses(match), captions)


def _poses(match: Match) -> Array:
    """By tick and sprite: x, y, angle and scale."""
    ball_x, ball_y, left_y, right_y = match.frames.T
    end = kernel.HALF_LENGTH + 5
    places: list[tuple[Any, Any]] = [(0, 0), (-end, left_y), (end, right_y), (ball_x, ball_y)]
    poses = np.zeros((len(match.frames), len(places), 4))
    for sprite, (x, y) in enumerate(places):
        poses[:, sprite, 0] = x
        poses[:, sprite, 1] = y
        poses[:, sprite, 3] = 1
    return poses
