"""Particle swarm optimisation breeds for any game whose genes are real numbers."""

from dataclasses import dataclass

import numpy as np

from evo_blotto.core.individual import Population, fitnesses, pedigrees, side_of
from evo_blotto.core.memory import State
from evo_blotto.core.pieces import REAL_GENES, Breeding
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.real_vectors import numbers_of, samples_like
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import SHARE, Setting, real


@dataclass
class Swarm(State):
    """It holds one side's particles, with a row for each."""

    prefix = ""
    #: Where each particle was a generation ago.
    places: Array
    #: Its best place so far, and the score that it had there.
    bests: Array
    records: Array


def swarm(
    toolbox: Toolbox,
    population: Population,
    inertia: float = 0.5,
    cognitive: float = 1,
    social: float = 2,
    fading: float = 0,
) -> Population:
    """Each particle moves on, pulled toward its own best place and toward the swarm's.

    This is Kennedy and Eberhart's "Particle swarm optimization" (1995), with the inertia weight of
    Shi and Eberhart's "A modified particle swarm optimizer" (1998). `repair` keeps it in bounds.
    Where fitness is relative, old scores go stale: `fading` moves them toward today's mean.
    """
    side = side_of(population)
    places = numbers_of(population)
    scores = np.array(fitnesses(population))
    before = Swarm.load(toolbox.memory, side) or Swarm(places, places, scores)

    records = before.records + fading * (scores.mean() - before.records)
    improved = scores >= records
    bests = np.where(improved[:, None], places, before.bests)
    records = np.maximum(scores, records)
    swarms_best = bests[records.argmax()]
    Swarm(places, bests, records).store(toolbox.memory, side)

    own_pull, shared_pull = np.random.random((2, *places.shape))
    # The velocity is the last step as it really was, so pushing at a bound builds up no speed.
    velocities = inertia * (places - before.places)
    toward_own_best = cognitive * own_pull * (bests - places)
    toward_swarms_best = social * shared_pull * (swarms_best - places)
    velocities += toward_own_best + toward_swarms_best

    moved = samples_like(population, places + velocities)
    for successor, particle in zip(moved.pedigrees, pedigrees(population)):
        successor.parents = (particle.id,)
    return moved


SWARM = Breeding(
    swarm,
    name="pso",
    title="a swarm",
    about="Particles move toward their own best place and the swarm's.",
    is_algorithm=True,
    needs=(REAL_GENES,),
    settings={
        "inertia": Setting("inertia", 0.5, "The share of its speed that a particle keeps.", SHARE),
        "cognitive": Setting("cognitive", 1, "The pull of a particle's own best.", real(0, 10)),
        "social": Setting("social", 2, "The pull of the swarm's best place.", real(0, 10)),
        "fading": Setting("fading", 0.3, "How fast a particle's best score goes stale.", SHARE),
    },
)
