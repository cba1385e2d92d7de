"""Pong as the engine sees it."""

import dataclasses

import numpy as np

from evo_blotto.core.individual import Genome
from evo_blotto.core.referee import shares
from evo_blotto.games.network import weight_count
from evo_blotto.games.neural import Neural, NeuralReplies
from evo_blotto.games.pong import kernel
from evo_blotto.games.pong.match import BUILT_IN, matches
from evo_blotto.games.pong.rules import INPUTS, Rules
from evo_blotto.games.pong.view import PongView
from evo_blotto.numerics.arrays import Array, Lineups, Pairs


def winners(played: Array) -> Array:
    return np.sign(played[:, kernel.POINTS] - played[:, kernel.POINTS + 1])


class Pong(Neural):
    name = "pong"
    rules: Rules

    def __init__(
        self, rules: Rules, series: int = 1, shaping: float = 0, aim: float = 0, blind: float = 0
    ) -> None:
        super().__init__(rules, sides=1, genes=weight_count(rules.layers), bound=rules.bound)
        self.series = series
        self.shaping = shaping
        self.aim = aim
        self.blind = blind
        self.training_rules = dataclasses.replace(rules, points=min(100, series), rallies=series)
        #: The rules that give each seat's networks their shape.
        self.shapes = [rules, rules]
        self.view = PongView(rules)
        self.replies = PongReplies(self, BUILT_IN)

    def outcomes(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        payoffs = winners(self.counts(groups, lineups, seed))
        return np.column_stack([payoffs, -payoffs])

    def counts(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        """A row of the kernel's counts for each match."""
        left, right = map(kernel.side, self.shapes, groups)
        return _counts(self.rules, left, right, lineups, seed + np.arange(lineups.shape[1]))

    def winners(self, first: Array, second: Array, pairs: Pairs, luck: Array, seed: int) -> Array:
        return winners(_play(self.rules, first, second, pairs, luck, seed))

    def earnings(self, first: Array, second: Array, pairs: Pairs, seed: int) -> tuple[Array, int]:
        return self.training(first, second, pairs, np.arange(pairs.shape[1]), seed)

    def training(
        self, first: Array, second: Array, pairs: Pairs, luck: Array, seed: int
    ) -> tuple[Array, int]:
        """A few rallies a pairing, each worth 2, 1 or 0, plus shaping.

        Random networks hardly ever return the ball, so points alone would give nothing to climb.
        """
        if self.blind:
            is_blind = np.random.default_rng(seed).random(luck.max() + 1)[luck] < self.blind
            pairs = pairs + np.outer([len(first), len(second)], is_blind)
            first = np.vstack([first, self._blinded(first)])
            second = np.vstack([second, self._blinded(second)])
        played = _play(self.training_rules, first, second, pairs, luck, seed)
        points = played[:, kernel.POINTS : kernel.POINTS + 2]
        returns = played[:, kernel.RETURNS : kernel.RETURNS + 2]
        missed_by = played[:, kernel.MISSED : kernel.MISSED + 2]
        conceded = points[:, ::-1]

        balls = np.maximum(1, returns + conceded)
        kept_in_play = returns / balls
        clumsiness = missed_by / self.series / (2 * kernel.HALF_WIDTH)
        earned = 1 + (points - conceded) / self.series
        earned += self.shaping * (kept_in_play - clumsiness)
        # A good player hardly ever misses, but every ball shows how close it came to that.
        strayed = played[:, kernel.STRAYED : kernel.STRAYED + 2]
        earned -= self.aim * strayed / balls / kernel.HALF_WIDTH
        return earned, int(played[:, kernel.TICKS].sum())

    def _blinded(self, genomes: Array) -> Array:
        """Without the weights of the last two inputs, which show the other paddle.

        In self-play that paddle tells where the ball will go. Other opponents give no such help.
        """
        blinded = genomes.copy()
        for neuron in range(self.rules.layers[1]):
            bias = neuron * (INPUTS + 1) + INPUTS
            blinded[:, bias - 2 : bias] = 0
        return blinded

    @property
    def widest_lead(self) -> float:
        return 2 + 2 * self.shaping + 2 * self.aim

    def trial(self, genome: Genome, name: str, count: int = 200) -> Array:
        """Shares of wins, ties and losses against a built-in, on other luck than the logbook's."""
        rival = np.array([[BUILT_IN[name]]])
        pairs = np.zeros((2, count), int)
        payoffs = self.winners(np.array([genome]), rival, pairs, np.arange(count), 256)
        return shares(payoffs)[:3].mean(axis=1)


def _play(rules: Rules, first: Array, second: Array, pairs: Pairs, luck: Array, seed: int) -> Array:
    left = kernel.side(rules, first)
    right = kernel.side(rules, second)
    return _counts(rules, left, right, pairs, (seed % 2**30 << 32) + luck)


def _counts(
    rules: Rules, left: kernel.Side, right: kernel.Side, pairs: Pairs, seeds: Array
) -> Array:
    return kernel.play_all(kernel.court(rules), left, right, matches(pairs[0], pairs[1], seeds))


class PongReplies(NeuralReplies):
    history_size = 16
    exploit_every = 10

    def measure_every(self, size: int) -> int:
        return 20
