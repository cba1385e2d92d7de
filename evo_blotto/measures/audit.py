"""The measures of one generation. They have their own random stream, and never change the run."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.core.game import Game, measuring_of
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

    @property
    def of_result(self) -> Exploit | None:
        """That of the run's mixture, or else of the champion."""
        return self.exploits.get("mixture", self.exploits.get("champion"))

    def columns(self) -> Row:
        row: Row = {f"vs_{name}": score for name, score in self.scores.items()}
        for name, exploit in self.exploits.items():
            prefix = "" if name == "champion" else name + "_"
            row[prefix + "exploitability"] = exploit.amount
            row[prefix + "exact"] = int(exploit.exact)
            row[prefix + "beaten_by"] = exploit.reply
        return row


def audits(game: Game, generation: Generation, champions: list[Genome], effort: int) -> list[Audit]:
    """Measure each side. `effort` multiplies any search, and 0 leaves exploitability out."""
    if game.measuring is None:
        return [Audit({}, {}) for _ in range(game.sides)]
    found = [
        _audit(game, generation, side, champion, effort) for side, champion in enumerate(champions)
    ]
    if effort and game.sides == 2:
        low, high = game.measuring.value()
        if high - low > 1e-6:  # The game's value is not known.
            first = found[0].exploits
            second = found[1].exploits
            for name in first:
                first[name], second[name] = shared(first[name], second[name])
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
        scores[name] = round(score, 6) + 0.0  # Adding 0.0 turns -0.0 into 0.0.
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
