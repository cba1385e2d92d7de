"""These say how many matches the measures of a user's game may play, beside evolution's."""

import math

from evo_blotto.core import memory
from evo_blotto.core.game import Game
from evo_blotto.core.run_log import Generation, RunLog

#: By default they get this share of evolution's matches, or what a tiny run lacks of this many.
USUAL_SHARE = 2
TINY = 1000
#: The default budget keeps this many for the test matches before a run.
TESTS = 120
#: The share of the budget for the logbook's columns. The last measurements get the rest.
ALONG_THE_WAY = 0.2


def so_far(run: RunLog, game: Game, generation: Generation) -> float:
    """Return a budget that never falls as the run goes on, so that it holds wherever that ends."""
    # A user's own `evaluate` counts no matches, so it is taken to play a round robin.
    played = memory.played(generation.memory) or run.setup["size"] ** 2 * (generation.number + 1)
    if "measure_budget" in run.setup:
        calls = played - generation.memory.get("cached", 0)
        matches = run.setup["measure_budget"] * calls
    elif run.setup["effort"] > 1:
        return math.inf
    else:
        matches = USUAL_SHARE * max(played, TINY / (1 + USUAL_SHARE)) - TESTS
    # Once a table of all pairs can be afforded, no figure costs anything more.
    table = game.replies.cost_of_table() if game.replies else math.inf
    return math.inf if table <= (1 - ALONG_THE_WAY) * matches else matches


def along_the_way(run: RunLog, game: Game, generation: Generation) -> float:
    if not game.simulator:
        return math.inf
    return ALONG_THE_WAY * so_far(run, game, generation) - generation.memory.get("measured", 0)


def for_the_end(run: RunLog, game: Game) -> float:
    matches = so_far(run, game, run.last)
    if "measure_budget" not in run.setup:
        matches = max(matches, TINY - memory.played(run.last.memory) - TESTS)
    return matches - run.last.memory.get("measured", 0)
