"""The measures of one generation. They have their own random stream, and never change the run."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.engine.duel import Duel
from evo_blotto.engine.game import Game, Genome, Mixture
from evo_blotto.engine.loop import Generation
from evo_blotto.engine.nash_memory import result
from evo_blotto.measures.exploitability import Exploit, exploitability, shared


class Audit(NamedTuple):
    #: The champion's mean payoff against each fixed opponent.
    scores: dict[str, float]
    #: Of the "champion", of the "population" played as a mixture, and of Nash memory's "mixture".
    exploits: dict[str, Exploit]

    @property
    def of_result(self) -> Exploit | None:
        """That of Nash memory's mixture, or else of the champion."""
        return self.exploits.get("mixture", self.exploits.get("champion"))

    def columns(self) -> dict[str, Any]:
        row: dict[str, Any] = {f"vs_{name}": score for name, score in self.scores.items()}
        for name, exploit in self.exploits.items():
            prefix = "" if name == "champion" else name + "_"
            row |= {prefix + "exploitability": exploit.amount, prefix + "exact": int(exploit.exact)}
            row[prefix + "beaten_by"] = exploit.reply
        return row


def audits(game: Game, generation: Generation, champions: list[Genome], effort: int) -> list[Audit]:
    """Measure each side. `effort` multiplies the restarts of any search, and 0 leaves exploitability out."""
    if not isinstance(game, Duel):
        return [Audit({}, {})] * game.sides
    found = [_audit(game, generation, side, champion, effort) for side, champion in enumerate(champions)]
    if effort and np.ptp(game.value()) > 1e-6:
        first, second = (each.exploits for each in found)
        for name in first:
            first[name], second[name] = shared(first[name], second[name])
    return found


def _audit(game: Duel, generation: Generation, side: int, champion: Genome, effort: int) -> Audit:
    scores, exploit = _audit_champion(game, side, tuple(champion), effort)
    if exploit is None:
        return Audit(scores, {})
    # The population is nobody's result, so it gets less of any extra effort.
    population = game.fielded(generation.populations[side])
    exploits = {
        "champion": exploit,
        "population": exploitability(game, side, population, generation.number, -(-effort // 4)),
    }
    if found := result(game, generation.memory, side):
        exploits["mixture"] = exploitability(found[0], side, found[1], generation.number, effort)
    return Audit(scores, exploits)


@lru_cache(maxsize=256)  # Champions reign for a while, and come back.
def _audit_champion(
    game: Duel, side: int, champion: tuple[Any, ...], effort: int
) -> tuple[dict[str, float], Exploit | None]:
    alone = Mixture(np.array([champion]), np.ones(1))
    scores = {
        name: round(game.measured(side, list(champion), opponent, 0), 6) + 0.0
        for name, opponent in game.fixed_opponents(game.rival(side)).items()
    }
    return scores, exploitability(game, side, alone, 0, effort) if effort else None
