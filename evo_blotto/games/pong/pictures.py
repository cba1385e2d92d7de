"""A match of Pong as moving shapes."""

import numpy as np

from evo_blotto.games.pong import kernel as k
from evo_blotto.games.pong.match import Match
from evo_blotto.views.replay import Replay, Sprite, box
from evo_blotto.wording import counted


def replay(match: Match, title: str, left: str, right: str) -> Replay:
    poses = np.zeros((len(match.frames), 4, 4))
    poses[:, :, 3], poses[:, 1, 0], poses[:, 2, 0] = 1, -k.HALF_LENGTH - 5, k.HALF_LENGTH + 5
    poses[:, 3, :2], poses[:, 1:3, 1] = match.frames[:, :2], match.frames[:, 2:]
    paddle = box(6, 2 * float(k.HALF_PADDLE))
    sprites = [Sprite(box(1, 300), "#555555"), Sprite(paddle, "#56B4E9"), Sprite(paddle, "#E69F00")]
    scores = [(0, (0, 0)), *((rally.ticks - 1, rally.score) for rally in match.rallies)]
    captions = [(tick, f"{left}  {a} : {b}  {right}") for tick, (a, b) in scores]
    rallies = counted(len(match.rallies), "rally", "rallies")
    about = (
        f"{left} is blue, and the match ends {match.score[0]} : {match.score[1]} after {rallies}."
    )
    return Replay(
        title, about, (420, 304), 60, [*sprites, Sprite(box(4, 4), "#ffffff")], poses, captions
    )
