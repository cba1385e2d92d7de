"""Pong as the engine sees it."""

import dataclasses
from typing import Any

import numpy as np
from deap.base import Toolbox

from evo_blotto.engine.arrays import Array
from evo_blotto.engine.chronicle import Chronicle
from evo_blotto.engine.duel import Duel
from evo_blotto.engine.exhibits import Block
from evo_blotto.engine.game import Genome, Mixture
from evo_blotto.engine.individuals import Individual
from evo_blotto.engine.method import assemble
from evo_blotto.games.network import jittered, legal, weight_count
from evo_blotto.games.pong import kernel as k
from evo_blotto.games.pong.match import BUILT_IN, matches, play
from evo_blotto.games.pong.method import Method
from evo_blotto.games.pong.pictures import replay
from evo_blotto.games.pong.rules import DECIMALS, Rules

#: The matches behind each of `expected`.
SAMPLE = 16


def results(rules: Rules, left: k.Side, right: k.Side, lefts: Array, rights: Array, seeds: Array) -> Array:
    return k.play_all(k.court(rules), left, right, matches(lefts, rights, seeds))


def winners(played: Array) -> Array:
    return np.sign(played[:, k.POINTS] - played[:, k.POINTS + 1])


class Pong(Duel):
    name = "pong"
    genome_word, matches_word = "weights", "ticks"
    block, history_size, exploit_every, keeps_lineage = 64, 16, 10, True
    # Of four matches, only a clean sweep is taken for more than luck.
    matches_per_payoff, noise = 4, 0.9
    rules: Rules

    def __init__(self, rules: Rules, series: int, shaping: float) -> None:
        self.rules, self.series, self.shaping, self.genes = rules, series, shaping, weight_count(rules.layers)
        self.training = dataclasses.replace(rules, points=min(100, series), rallies=series)

    def describe(self) -> str:
        return str(self.rules)

    def show(self, genome: Genome, side: int) -> str:
        return f"{len(genome)} weights: {', '.join(f'{weight:g}' for weight in genome[:4])}, …"

    def span(self, side: int) -> float:
        return 2 * self.rules.bound * self.genes

    def random_genome(self, side: int) -> Genome:
        return self._legal(np.random.uniform(-1, 1, self.genes) * min(1, self.rules.bound))

    def repair(self, individual: Individual) -> None:
        if len(individual) != self.genes:
            raise ValueError(f"this network needs {self.genes} weights, and got {len(individual)}")
        individual[:] = self._legal(np.fromiter(individual, float, self.genes))

    def nudge(self, genome: Genome, side: int) -> Genome:
        return self._legal(jittered(genome))

    def _legal(self, weights: Array) -> Genome:
        return legal(weights, self.rules.bound, DECIMALS)

    def _play(self, rules: Rules, first: Array, second: Array, lefts: Array, rights: Array, seeds: Array) -> Array:
        return results(rules, k.side(rules, first), k.side(rules, second), lefts, rights, seeds)

    def points(self, first: Array, second: Array | None, seed: int) -> tuple[Array, Array, int]:
        """Training is by a few rallies a pairing, each worth 2, 1 or 0, plus shaping.

        Random networks hardly ever return the ball, so points alone would leave them nothing to climb.
        """
        lefts, rights = np.triu_indices(len(first), 1) if second is None else np.indices((len(first), len(second)))
        lefts, rights, second = lefts.ravel(), rights.ravel(), first if second is None else second
        played = self._play(self.training, first, second, lefts, rights, (seed % 2**30 << 32) + np.arange(len(lefts)))
        points, returns, missed = (played[:, row : row + 2] for row in (k.POINTS, k.RETURNS, k.MISSED))
        kept_in_play = returns / np.maximum(1, returns + points[:, ::-1])
        earned = 1 + (points - points[:, ::-1]) / self.series
        earned += self.shaping * (kept_in_play - missed / self.series / (2 * k.HALF_WIDTH))
        ours, theirs = np.bincount(lefts, earned[:, 0], len(first)), np.bincount(rights, earned[:, 1], len(second))
        return ours.astype(float), theirs.astype(float), int(played[:, k.TICKS].sum())

    def payoffs(self, first: Array, second: Array, seed: int) -> Array:
        shape = (len(first), len(second), self.matches_per_payoff)
        lefts, rights, _ = np.indices(shape).reshape(3, -1)
        played = self._play(self.rules, first, second, lefts, rights, (seed % 2**30 << 32) + np.arange(len(lefts)))
        return winners(played).reshape(shape).mean(axis=2)

    def expected(self, side: int, mine: Array, theirs: Mixture, seed: int) -> Array:
        """Estimated from SAMPLE full matches each. All of `mine` get the same opponents and the same luck."""
        lefts, draw = np.indices((len(mine), SAMPLE)).reshape(2, -1)
        met, seeds = theirs.spread(SAMPLE, seed)[draw], (seed % 2**30 << 32) + draw
        return winners(self._play(self.rules, mine, theirs.genomes, lefts, met, seeds)).reshape(-1, SAMPLE).mean(axis=1)

    def record_against(self, genome: Genome, name: str, count: int = 200) -> Array:
        """Shares of wins, ties and losses against a built-in controller, on other luck than the logbook's."""
        same = np.zeros(count, int)
        played = self._play(
            self.rules, np.array([genome]), np.array([[BUILT_IN[name]]]), same, same, np.arange(count) + 2**40
        )
        return np.bincount(1 - winners(played), minlength=3) / count

    def matches_per_expected(self, theirs: Mixture) -> int:
        return SAMPLE

    def measure_every(self, size: int) -> int:
        return 20

    def fixed_opponents(self, side: int) -> dict[str, Mixture]:
        return {name: Mixture.of([[kind]]) for name, kind in BUILT_IN.items()}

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
