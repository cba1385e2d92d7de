"""Every game is offered these evaluations and breedings. To add one, give it a line here."""

from evo_blotto.core.game import Game
from evo_blotto.core.memory import Memory
from evo_blotto.core.pieces import Evaluation, Result, Scheme
from evo_blotto.engine.cma import CMA_ES, SEPARABLE_CMA_ES
from evo_blotto.engine.crowding import CROWDING
from evo_blotto.engine.evolution_strategy import MIRRORED_ES
from evo_blotto.engine.fictitious_play import FICTITIOUS_PLAY
from evo_blotto.engine.generational import GENERATIONAL
from evo_blotto.engine.league import LEAGUE
from evo_blotto.engine.map_elites import MAP_ELITES
from evo_blotto.engine.matches import ROUND_ROBIN
from evo_blotto.engine.mu_plus_lambda import MU_PLUS_LAMBDA
from evo_blotto.engine.nash_memory import NASH_MEMORY
from evo_blotto.engine.pareto import PARETO_BREEDING, PARETO_EVALUATION
from evo_blotto.engine.rivals import FITNESS_SHARING, HALL_OF_FAME
from evo_blotto.engine.sampled import REDUCED_VIRULENCE, SAMPLED, TWINS
from evo_blotto.engine.steady_state import STEADY_STATE
from evo_blotto.engine.swarm import SWARM

SCHEMES: list[Scheme] = [
    ROUND_ROBIN,
    SAMPLED,
    TWINS,
    HALL_OF_FAME,
    FITNESS_SHARING,
    NASH_MEMORY,
    FICTITIOUS_PLAY,
    LEAGUE,
    PARETO_EVALUATION,
    REDUCED_VIRULENCE,
    GENERATIONAL,
    STEADY_STATE,
    MU_PLUS_LAMBDA,
    CROWDING,
    PARETO_BREEDING,
    MAP_ELITES,
    SWARM,
    CMA_ES,
    SEPARABLE_CMA_ES,
    MIRRORED_ES,
]


def mixture_result(game: Game, memory: Memory, side: int) -> Result | None:
    """Return the mixture that a run has found, or None if its result is a champion.

    Every evaluation is asked, since a script may have registered or wrapped any of them by hand.
    """
    for scheme in SCHEMES:
        if isinstance(scheme, Evaluation) and scheme.result:
            result = scheme.result(game, memory, side)
            if result:
                return result
    return None
