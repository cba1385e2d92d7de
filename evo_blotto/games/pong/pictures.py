"""This is how Pong appears in reports and replays."""

from typing import Any

import numpy as np

from evo_blotto.core.individual import Genome
from evo_blotto.core.run_log import RunLog
from evo_blotto.core.view import View
from evo_blotto.games.neural import show_weights
from evo_blotto.games.pong import kernel
from evo_blotto.games.pong.match import Match, play
from evo_blotto.games.pong.rules import Rules
from evo_blotto.views.blocks import Block, Replay, Sprite, box
from evo_blotto.wording import counted

OPPONENTS = {
    "follower": "moves toward the ball's height",
    "predictor": "moves to where the ball will arrive, and never misses",
    "still": "never moves",
}


class PongView(View):
    title = "pong"
    genome_word = "weights"
    matches_word = "ticks"
    opponents = OPPONENTS
    keeps_lineage = True
    rules: Rules

    def show(self, genome: Genome, side: int) -> str:
        return show_weights(genome, self.rules.network.size)

    def opening(self, log: RunLog) -> list[Block]:
        """Replay three champions' first measured match against the follower."""
        last = log.last.number
        every = log.setup["measure_every"]
        early = last // 20 // every * every
        middle = last // 2 // every * every
        replays: list[Block] = []
        for generation in sorted({early, middle, last}):
            match = play(log.logged_champions[generation].strategy, "follower", self.rules, seed=0)
            title = f"Generation {generation:,} against the follower"
            replays.append(replay(match, title, "The champion", "follower"))
        return replays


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

    ball_x, ball_y, left_y, right_y = match.frames.T
    end = kernel.HALF_LENGTH + 5
    places: list[tuple[Any, Any]] = [(0, 0), (-end, left_y), (end, right_y), (ball_x, ball_y)]
    poses = np.zeros((len(match.frames), len(places), 4))  # A pose is x, y, angle and scale.
    for sprite, (x, y) in enumerate(places):
        poses[:, sprite, 0] = x
        poses[:, sprite, 1] = y
        poses[:, sprite, 3] = 1
    return Replay(title, about, (420, 304), 60, sprites, poses, captions)
