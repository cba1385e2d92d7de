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
    """None where a score alone can't tell which is best: under luck, or beside other objectives."""
    has_one_objective = all(len(game.weights(side)) == 1 for side in range(game.sides))
    if game.cooperative and has_one_objective and not game.has_luck:
        return BestTeam.load(memory)
    return None
