"""Particle swarm optimisation as a breeding scheme, for any game whose genome is a vector of reals."""

import numpy as np
from deap.base import Toolbox

from evo_blotto.engine.individuals import UNBORN, Individual, Population, fitnesses, genomes


def swarm(
    toolbox: Toolbox,
    population: Population,
    inertia: float = 0.5,
    cognitive: float = 1,
    social: float = 2,
    fading: float = 0,
) -> Population:
    """Each particle moves on, pulled toward its own best place and the swarm's. `repair` keeps it in bounds.

    Where fitness is relative, old scores go stale: `fading` moves them that share of the way to today's mean.
    """
    side, memory = population[0].side, toolbox.memory
    places, scores = genomes(population).astype(float), np.array(fitnesses(population))
    records = memory.get(f"records{side}", scores)
    records = records + fading * (scores.mean() - records)
    bests = np.where((scores >= records)[:, None], places, memory.get(f"bests{side}", places))
    records = np.maximum(scores, records)
    own, shared = np.random.random((2, *places.shape))
    # The velocity is the last step as it really was, so that pushing at a bound builds up no speed.
    velocities = inertia * (places - memory.get(f"places{side}", places))
    velocities += cognitive * own * (bests - places) + social * shared * (bests[records.argmax()] - places)
    memory.update({f"records{side}": records, f"bests{side}": bests, f"places{side}": places})
    moved = (places + velocities).tolist()
    return [Individual(place, side, UNBORN, (particle.id,)) for place, particle in zip(moved, population)]
