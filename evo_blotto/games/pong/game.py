"""Pong as the engine sees it."""

import dataclasses
from typing import Any

import numpy as np
from deap.base import Toolbox

from evo_blotto.engine.arrays import Array
from evo_blotto.engine.chronicle import Chronicle
from evo_blotto.engine.exhibits import Block
from evo_blotto.engine.game import Genome, Pairs
from evo_blotto.engine.method import assemble
from evo_blotto.engine.referee import shares
from evo_blotto.games.network import weight_count
from evo_blotto.games.neural import Neural
from evo_blotto.games.pong import kernel as k
from evo_blotto.games.pong.match import BUILT_IN, matches, play
from evo_blotto.games.pong.method import Method
from evo_blotto.games.pong.pictures import replay
from evo_blotto.games.pong.rules import Rules


def results(rules: Rules, left: k.Side, right: k.Side, lefts: Array, rights: Array, seeds: Array) -> Array:
    return k.play_all(k.court(rules), left, right, matches(lefts, rights, seeds))


def winners(played: Array) -> Array:
    return np.sign(played[:, k.POINTS] - played[:, k.POINTS + 1])


class Pong(Neural):
    name = "pong"
    history_size, exploit_every, keeps_lineage = 16, 10, True
    rules: Rules

    def __init__(self, rules: Rules, series: int, shaping: float) -> None:
        super().__init__(weight_count(rules.layers), rules.bound, BUILT_IN)
        self.rules, self.series, self.shaping = rules, series, shaping
        self.training = dataclasses.replace(rules, points=min(100, series), rallies=series)

    def _play(self, rules: Rules, first: Array, second: Array, pairs: Pairs, luck: Array, seed: int) -> Array:
        seeds = (seed % 2**30 << 32) + luck
        return results(rules, k.side(rules, first), k.side(rules, second), pairs[0], pairs[1], seeds)

    def winners(self, first: Array, second: Array, pairs: Pairs, luck: Array, seed: int) -> Array:
        return winners(self._play(self.rules, first, second, pairs, luck, seed))

    def earnings(self, first: Array, second: Array, pairs: Pairs, seed: int) -> tuple[Array, int]:
        """Training is by a few rallies a pairing, each worth 2, 1 or 0, plus shaping.

        Random networks hardly ever return the ball, so points alone would leave them nothing to climb.
        """
        played = self._play(self.training, first, second, pairs, np.arange(pairs.shape[1]), seed)
        points, returns, missed = (played[:, row : row + 2] for row in (k.POINTS, k.RETURNS, k.MISSED))
        kept_in_play = returns / np.maximum(1, returns + points[:, ::-1])
        earned = 1 + (points - points[:, ::-1]) / self.series
        earned += self.shaping * (kept_in_play - missed / self.series / (2 * k.HALF_WIDTH))
        return earned, int(played[:, k.TICKS].sum())

    def trial(self, genome: Genome, name: str, count: int = 200) -> Array:
        """Shares of wins, ties and losses against a built-in controller, on other luck than the logbook's."""
        pairs, rival = np.zeros((2, count), int), np.array([[BUILT_IN[name]]])
        return shares(self.winners(np.array([genome]), rival, pairs, np.arange(count), 256))[:3].mean(axis=1)

    def measure_every(self, size: int) -> int:
        return 20

    def opening(self, chronicle: Chronicle) -> list[Block]:
        """The first of the matches by which each champion is measured against the follower."""
        last, every = chronicle.last.number, chronicle.setup["measure_every"]
        return [
            replay(
                play(chronicle.champions[generation].strategy, "follower", self.rules, seed=0),
                f"Generation {generation:,} against the follower",
                "The champion",
                "follower",
            )
            for generation in sorted({last // 20 // every * every, last // 2 // every * every, last})
        ]


def toolbox(rules: Rules | None = None, **settings: Any) -> Toolbox:
    """A DEAP toolbox for these rules. Keywords are the settings of `Method`, such as algorithm="cma-es"."""
    method = Method.of(settings)
    return assemble(Pong(rules or Rules(), method.series, method.shaping), method)
