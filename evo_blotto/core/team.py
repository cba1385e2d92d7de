"""The result of a game in which all cooperate: its best team."""

from dataclasses import dataclass

from evo_blotto.core.game import Game
from evo_blotto.core.memory import Memory, State
from evo_blotto.numerics.arrays import Array


@dataclass
class BestTeam(State):
    """The best lineup that evolution has played."""

    #: For each seat, an array with one genome.
    members: list[Array]
    #: With the sign that makes more better.
    score: float


def best_team(game: Game, memory: Memory) -> BestTeam | None:
    """None where luck plays a part, since the highest score then shows only the luckiest team."""
    return BestTeam.load(memory) if game.cooperative and not game.has_luck else None
