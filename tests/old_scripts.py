"""The scripts that wrote the users' games in format-1/. Editing one of these functions makes it another run."""

import numba
from plain_games import bits, creator, evolution_strategy, reals, tools, trees

from evo_blotto.games import own


@numba.njit
def nearer(first, second):
    return abs(second[0] - 0.3) - abs(first[0] - 0.3)


def two_sides():
    return bits(enemy_individual=lambda: creator.Packed([0.5, 0.5]), enemy_mate=tools.cxOnePoint)


def without_select():
    toolbox = reals(creator.Vector)
    toolbox.unregister("select")
    return toolbox


def bounded():
    return own.toolbox(own.Rules([(0.0, 1.0)] * 2), nearer, algorithm="mirrored-es")


#: By folder: the toolbox, and the keywords for evolve.
SCRIPTS = {
    "plain-bits": (bits, {}),
    "plain-two-sides": (two_sides, {"algorithm": "hall-of-fame"}),
    "plain-arrays": (without_select, {"algorithm": "nash-memory"}),
    "plain-trees": (trees, {"algorithm": "fictitious-play"}),
    "plain-strategy": (evolution_strategy, {}),
    "own-mirrored-es": (bounded, {}),
}
