"""This is Pong as the engine sees it, and its toolbox."""

import dataclasses
from typing import Any

import numpy as np

from evo_blotto.core.individual import Genome
from evo_blotto.core.referee import shares
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.assembly import assemble, choose
from evo_blotto.games.neural import Neural, NeuralReplies
from evo_blotto.games.pong import kernel
from evo_blotto.games.pong.match import BUILT_IN, matches
from evo_blotto.games.pong.menu import AIM, BLIND, MENU, SERIES, SHAPING
from evo_blotto.games.pong.pictures import PongView
from evo_blotto.games.pong.rules import INPUTS, Rules
from evo_blotto.numerics.arrays import Array, Lineups, Pairs


def winners(played: Array) -> Array:
    return np.sign(played[:, kernel.POINTS] - played[:, kernel.POINTS + 1])


class Pong(Neural):
    name = "pong"
    rules: Rules

    def __init__(
        self, rules: Rules, series: int = 1, shaping: float = 0, aim: float = 0, blind: float = 0
    ) -> None:
        super().__init__(rules, sides=1, genes=rules.network.size, bound=rules.bound)
        self.series = series
        self.shaping = shaping
        self.aim = aim
        self.blind = blind
        self.widest_lead = 2 + 2 * shaping + 2 * aim
        self.training_rules = dataclasses.replace(rules, points=min(100, series), rallies=series)
        #: The rules that give each seat's networks their shape.
        self.shapes = [rules, rules]
        self.view = PongView(rules)
        self.replies = PongReplies(self, BUILT_IN)

    def outcomes(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        payoffs = winners(self.counts(groups, lineups, seed))
        return np.column_stack([payoffs, -payoffs])

    def counts(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        """Return a row of the kernel's counts for each match."""
        return self._play(self.rules, groups, lineups, seed + np.arange(lineups.shape[1]))

    def _play(self, rules: Rules, groups: list[Array], pairs: Pairs, seeds: Array) -> Array:
        left, right = map(kernel.side, self.shapes, groups)
        return kernel.play_all(kernel.court(rules), left, right, matches(pairs[0], pairs[1], seeds))

    def winners(
        self, first: Array, second: Array, pairs: Pairs, streams: Array, seed: int
    ) -> Array:
        return winners(self._play(self.rules, [first, second], pairs, _seeds(seed, streams)))

    def earnings(self, first: Array, second: Array, pairs: Pairs, seed: int) -> tuple[Array, int]:
        return self.training(first, second, pairs, np.arange(pairs.shape[1]), seed)

    def training(
        self, first: Array, second: Array, pairs: Pairs, streams: Array, seed: int
    ) -> tuple[Array, int]:
        """Play a few rallies a pairing, each worth 2, 1 or 0, plus reward shaping.

        Random networks hardly ever return the ball, so points alone would give nothing to climb.
        """
        if self.blind:
            is_blind = np.random.default_rng(seed).random(streams.max() + 1)[streams] < self.blind
            pairs = pairs + np.outer([len(first), len(second)], is_blind)
            first = np.vstack([first, self._blinded(first)])
            second = np.vstack([second, self._blinded(second)])
        played = self._play(self.training_rules, [first, second], pairs, _seeds(seed, streams))
        points = played[:, kernel.POINTS : kernel.POINTS + 2]
        returns = played[:, kernel.RETURNS : kernel.RETURNS + 2]
        missed_by = played[:, kernel.MISSED : kernel.MISSED + 2]
        conceded = points[:, ::-1]

        balls = np.maximum(1, returns + conceded)
        return_rate = returns / balls
        miss_distance = missed_by / self.series / (2 * kernel.HALF_WIDTH)
        earned = 1 + (points - conceded) / self.series
        earned += self.shaping * (return_rate - miss_distance)
        # A good player hardly ever misses, but every ball shows how close it came to that.
        off_centre = played[:, kernel.OFF_CENTRE : kernel.OFF_CENTRE + 2]
        earned -= self.aim * off_centre / balls / kernel.HALF_WIDTH
        return earned, int(played[:, kernel.TICKS].sum())

    def _blinded(self, genomes: Array) -> Array:
        """Return copies with no weight on the last two inputs, which show the other paddle.

        In self-play that paddle tells where the ball will go. Other opponents give no such help.
        """
        blinded = genomes.copy()
        for neuron in range(self.rules.layers[1]):
            bias = neuron * (INPUTS + 1) + INPUTS
            blinded[:, bias - 2 : bias] = 0
        return blinded

    def trial(self, genome: Genome, name: str, count: int = 200) -> Array:
        """Return the shares of wins, ties and losses against a built-in, on a seed of its own."""
        rival = np.array([[BUILT_IN[name]]])
        pairs = np.zeros((2, count), int)
        payoffs = self.winners(np.array([genome]), rival, pairs, np.arange(count), 256)
        return shares(payoffs)[:3].mean(axis=1)


def _seeds(seed: int, streams: Array) -> Array:
    return (seed % 2**30 << 32) + streams


class PongReplies(NeuralReplies):
    history_size = 16
    exploit_every = 10

    def measure_every(self, size: int) -> int:
        return 20


def toolbox(rules: Rules | None = None, **settings: Any) -> Toolbox:
    """Return a DEAP toolbox for these rules, ready for `evolve`.

    Args:
        rules: The game's `Rules`. Without them, the defaults hold.
        **settings: The command line's options with underscores, such as `algorithm="cma-es"`.
    """
    method = choose(MENU, settings)
    training = [method.read(setting) for setting in (SERIES, SHAPING, AIM, BLIND)]
    game = Pong(rules or Rules(), *training)
    return assemble(game, method)
