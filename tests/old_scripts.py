"""The scripts that wrote the folders in format-1/. Editing one of these functions makes it another run.

As a script it records those of `RECORDED`, with whichever release is installed, into the archive that it is given.
"""

import random
import shutil
import sys
import tempfile
from functools import partial

import numba
import numpy as np
from deap import base, cma
from plain_games import GENOMES, bits, creator, evolution_strategy, more, plain, reals, tools, trees

from evo_blotto import evolve
from evo_blotto.core.game import Game
from evo_blotto.games import blotto, own
from evo_blotto.settings import Settings
from setups import SETUPS

creator.create("Errors", base.Fitness, weights=(-1.0,))
creator.create("Erring", list, fitness=creator.Errors)
creator.create("Weights", dict, fitness=creator.Gain)


@numba.njit
def nearer(first, second):
    return abs(second[0] - 0.3) - abs(first[0] - 0.3)


def two_sides():
    return bits(enemy_individual=lambda: creator.Packed([0.5, 0.5]), enemy_mate=tools.cxOnePoint)


def without_select():
    toolbox = reals(creator.Vector)
    toolbox.unregister("select")
    return toolbox


def bounded(algorithm="mirrored-es"):
    return own.toolbox(own.Rules([(0.0, 1.0)] * 2), nearer, algorithm=algorithm)


def shift(individual):
    individual["w"] = individual["w"] + random.random()
    return (individual,)


def matrices():
    return plain(
        individual=lambda: creator.Weights(w=np.random.rand(2, 2)),
        mutate=shift,
        play=lambda first, second: (first["w"] - second["w"]).sum(),
    )


def with_a_strategy():
    strategy = cma.Strategy([0.0] * 4, 1.0, lambda_=6)
    toolbox = base.Toolbox()
    toolbox.register("generate", strategy.generate, creator.Bits)
    toolbox.register("update", strategy.update)
    toolbox.register("play", more)
    return toolbox


def own_class_in_blotto():
    toolbox = blotto.toolbox()
    toolbox.register("individual", creator.Bits, [5, 5, 5, 5])
    toolbox.register("select", tools.selRoulette)
    return toolbox


def three(first, second, third):
    return sum(first), sum(second) - sum(first), sum(third)


class Larger(Game):
    name = "larger"

    def random_genome(self, side):
        return np.random.randint(10, size=3).tolist()

    def repair(self, individual):
        individual[:] = np.clip(individual, 0, 9).tolist()

    def outcomes(self, groups, lineups, seed):
        lead = np.sign(groups[0][lineups[0]].sum(axis=1) - groups[1][lineups[1]].sum(axis=1))
        return np.column_stack([1 + lead, 1 - lead])


#: By folder: the toolbox, and the keywords for evolve.
SCRIPTS = {
    "plain-bits": (bits, {}),
    "plain-two-sides": (two_sides, {"algorithm": "hall-of-fame"}),
    "plain-arrays": (without_select, {"algorithm": "nash-memory"}),
    "plain-trees": (trees, {"algorithm": "fictitious-play"}),
    "plain-strategy": (evolution_strategy, {}),
    "own-mirrored-es": (bounded, {}),
}
REAL = ["pso", "cma-es", "sep-cma-es", "mirrored-es"]
GENERAL = ["hall-of-fame", "fitness-sharing", "nash-memory", "fictitious-play"]
RECORDED = {name: (make, {}) for name, make in SETUPS.items()}
RECORDED |= {f"own-real-{name}": (partial(bounded, name), {}) for name in REAL}
RECORDED |= {f"plain-{name}": (make, {}) for name, (make, *_) in GENOMES.items()}
RECORDED |= {f"plain-{name}": (partial(reals, creator.Bits), {"algorithm": name}) for name in REAL + GENERAL}
RECORDED |= {f"plain-trees-{name}": (trees, {"algorithm": name}) for name in GENERAL}
RECORDED |= {f"plain-{name}": (bits, {"breeding": name}) for name in ("steady-state", "mu-plus-lambda", "crowding")}
RECORDED |= {
    "plain-matrices": (matrices, {}),
    "plain-minimised": (partial(bits, creator.Erring, select=tools.selRoulette), {}),
    "plain-nsga2": (partial(bits, creator.CostlyBits, select=tools.selNSGA2, evaluate=lambda ind: (ind[0],)), {}),
    "plain-generate-update": (with_a_strategy, {}),
    "plain-two-sides": (two_sides, {"evaluation": "reduced-virulence"}),
    "plain-twins": (partial(reals, creator.Vector), {"evaluation": "twins"}),
    "plain-luck": (partial(bits, play=lambda first, second: more(first, second) + random.random()), {"luck": 2}),
    "plain-general-sum": (partial(bits, play=lambda first, second: (sum(second), sum(first))), {}),
    "plain-three": (partial(bits, play=three), {"players": 3}),
    "plain-team": (lambda: [bits(), bits()], {"play": more, "cooperative": True}),
    "plain-fixed": (bits, {"evaluation": "fixed", "opponents": {"ones": [1] * 12}}),
    "blotto-own-class": (own_class_in_blotto, {}),
    "class": (lambda: Larger(Settings()), {}),
}


def run(name, generations, out):
    make, keywords = RECORDED[name]
    size = 16 if name.startswith("dilemma") else 6  # A grid is square.
    return evolve(make(), size, generations, 1, out, report=False, effort=0, **keywords)


if __name__ == "__main__":
    archive, *names = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        for name in names or RECORDED:
            run(name, 6, f"{folder}/{name}")
        shutil.make_archive(archive, "xztar", folder)
