"""NEAT's genomes play head to head, and neat-python breeds them with its own speciation.

It needs `pip install neat-python`. Both players are shown two bits, and whoever is closer to their XOR wins.
"""

import itertools
from pathlib import Path

import neat
from deap import base, creator

from evo_blotto import evolve

SETTINGS = Path(__file__).with_suffix(".ini")
CASES = [(bits, bits[0] ^ bits[1]) for bits in itertools.product((0, 1), repeat=2)]

creator.create("Wins", base.Fitness, weights=(1.0,))
# An individual is a NEAT genome's network as plain data, which a run folder can store.
creator.create("Phenotype", list, fitness=creator.Wins)


class Breeder:
    """It stands between DEAP's generate and update, and the steps of neat-python's own loop."""

    def __init__(self):
        kinds = neat.DefaultGenome, neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation
        self.config = neat.Config(*kinds, SETTINGS)
        self.population = None

    def generate(self):
        self.population = self.population or neat.Population(self.config)  # It draws from the run's seed here.
        return [self.phenotype(genome) for genome in self.population.population.values()]

    def phenotype(self, genome):
        neurons = neat.nn.FeedForwardNetwork.create(genome, self.config).node_evals
        return creator.Phenotype([node, bias, [list(link) for link in links]] for node, _, _, bias, _, links in neurons)

    def update(self, individuals):
        def set_fitness(genomes, config):
            for (_, genome), individual in zip(genomes, individuals, strict=True):
                genome.fitness = individual.fitness.values[0]

        self.population.run(set_fitness, 1)


def answer(phenotype, bits):
    values = {-1: bits[0], -2: bits[1], 0: 0.5}
    for node, bias, links in phenotype:
        values[node] = neat.activations.sigmoid_activation(bias + sum(values[i] * weight for i, weight in links))
    return values[0]


def play(first, second):
    """Return the lead in squared error."""
    return sum((answer(second, bits) - right) ** 2 - (answer(first, bits) - right) ** 2 for bits, right in CASES)


if __name__ == "__main__":
    breeder = Breeder()
    toolbox = base.Toolbox()
    toolbox.register("generate", breeder.generate)
    toolbox.register("update", breeder.update)
    toolbox.register("play", play)

    def is_solved(run):
        return all(round(answer(run.champion, bits)) == right for bits, right in CASES)

    run = evolve(toolbox, generations=300, seed=1, until=is_solved, out="output/runs/neat", evaluation="sampled")
    species = len(breeder.population.species.species)
    print(f"Generation {run.last.number} has {species} species, and a champion with {len(run.champion)} neurons.")
    assert is_solved(run)
