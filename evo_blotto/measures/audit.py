"""The measures of one generation. They have their own random stream, and never change the run."""

import copy
import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.core.game import Game, measuring_of
from evo_blotto.core.general_sum import Deviation
from evo_blotto.core.individual import Genome
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.pieces import Result
from evo_blotto.core.run_log import Generation, Row
from evo_blotto.engine.registry import mixture_result
from evo_blotto.measures.exploitability import Exploit, exploitability, shared


class Audit(NamedTuple):
    #: The champion's mean payoff against each fixed opponent.
    scores: dict[str, float]
    #: Of the "champion", of the "population" played as a mixture, and of a resulting "mixture".
    exploits: dict[str, Exploit]
    #: In place of those, where both players can gain.
    deviation: Deviation | None = None

    @property
    def of_result(self) -> Exploit | None:
        """That of the run's mixture, or else of the champion."""
        return self.exploits.get("mixture", self.exploits.get("champion"))

    def columns(self, as_written: Callable[[Genome], Any] = list) -> Row:
        """`as_written` turns a reply into what the logbook holds."""
        row: Row = {f"vs_{name}": score for name, score in self.scores.items()}
        for name, exploit in self.exploits.items():
            prefix = "" if name == "champion" else name + "_"
            row[prefix + "exploitability"] = exploit.amount
            row[prefix + "exact"] = int(exploit.exact)
            row[prefix + "beaten_by"] = as_written(exploit.reply)
        if self.deviation:
            row["earns"] = self.deviation.earns
            if self.deviation.gain is not None:
                row["deviation_gain"] = self.deviation.gain
        return row


def audits(
    game: Game,
    generation: Generation,
    champions: list[Genome],
    effort: int,
    allowance: float = math.inf,
) -> list[Audit]:
    """Measure each side. `effort` multiplies any search, and 0 leaves exploitability out.

    A game whose matches may be slow keeps to about `allowance` matches.
    """
    if game.general_sum:
        return _general_sum_audits(game, generation.number, champions, effort, allowance)
    if game.measuring is None:
        return [Audit({}, {})] * game.sides
    game = within(game, allowance)
    measuring = measuring_of(game)
    found = [
        _audit(game, generation, side, champion, effort) for side, champion in enumerate(champions)
    ]
    if effort and game.sides == 2:
        low, high = measuring.value()
        if high - low > 1e-6:  # The game's value is not known.
            first = found[0].exploits
            second = found[1].exploits
            for name in first:
                first[name], second[name] = shared(measuring.zero_sum, first[name], second[name])
    return found


def within(game: Game, allowance: float) -> Game:
    """The game with measures that keep to that many matches."""
    limited = measuring_of(game).within(allowance)
    if limited is game.measuring:
        return game
    game = copy.copy(game)
    game.measuring = limited
    return game


def _general_sum_audits(
    game: Game, seed: int, champions: list[Genome], effort: int, allowance: float
) -> list[Audit]:
    assert game.general_sum
    found = []
    for side, champion in enumerate(champions):
        scores = game.general_sum.scores(side, champion)
        rival = champions[game.rival(side)]
        matches = allowance / game.sides
        deviation = game.general_sum.deviation(side, champion, rival, seed, effort, matches)
        found.append(Audit(scores, {}, deviation))
    return found


def _audit(game: Game, generation: Generation, side: int, champion: Genome, effort: int) -> Audit:
    scores, exploit = _audit_champion(game, side, tuple(champion), effort)
    if exploit is None:
        return Audit(scores, {})
    exploits = {"champion": exploit}
    seed = generation.number

    # The population is nobody's result, so it gets less of any extra effort.
    population = measuring_of(game).as_mixture(generation.populations[side])
    exploits["population"] = exploitability(game, side, population, seed, math.ceil(effort / 4))

    result = mixture_result(game, generation.memory, side)
    if result:
        exploits["mixture"] = exploitability(result.game, side, result.mixture, seed, effort)
    return Audit(scores, exploits)


@lru_cache(maxsize=256)  # Champions reign for a while, and come back.
def _audit_champion(
    game: Game, side: int, champion: tuple[Any, ...], effort: int
) -> tuple[dict[str, float], Exploit | None]:
    measuring = measuring_of(game)
    scores = {}
    for name, opponent in measuring.fixed_opponents(game.rival(side)).items():
        score = measuring.measured(side, list(champion), opponent, 0)
        scores[name] = measuring.zero_sum.rounded(score, 6)
    if not effort:
        return scores, None
    alone = Mixture(np.array([champion]), np.ones(1))
    return scores, exploitability(game, side, alone, 0, effort)


def mixture_scores(result: Result, side: int) -> dict[str, float]:
    """A mixture's expected payoff against each fixed opponent."""
    measuring = measuring_of(result.game)
    scores = {}
    for name, opponent in measuring.fixed_opponents(result.game.rival(side)).items():
        earned = [
            measuring.measured(side, genome, opponent, 0)
            for genome in result.mixture.genomes.tolist()
        ]
        scores[name] = float(result.mixture.probabilities @ earned)
    return scores
