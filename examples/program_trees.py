"""Program trees that seek x³ + x² + x, against the points at which they are most wrong."""

import operator
import random
from functools import partial

from deap import base, creator, gp, tools

from evo_blotto import evolve

pset = gp.PrimitiveSet("main", 1)
pset.renameArguments(ARG0="x")
for function in (operator.add, operator.sub, operator.mul):
    pset.addPrimitive(function, 2)
pset.addEphemeralConstant("constant", partial(random.randint, -1, 1))

creator.create("Payoff", base.Fitness, weights=(1.0,))
creator.create("Tree", gp.PrimitiveTree, fitness=creator.Payoff)
creator.create("Points", list, fitness=creator.Payoff)


def target(x):
    return x**3 + x**2 + x


def play(tree, points):
    """The tree loses its error at each point, but no more than 5."""
    if not hasattr(tree, "program"):
        tree.program = gp.compile(tree, pset)
    return -sum(min(5, abs(tree.program(x) - target(x))) for x in points)


def move_a_point(points):
    points[random.randrange(len(points))] = random.uniform(-2, 2)
    return (points,)


toolbox = base.Toolbox()
toolbox.register("expr", gp.genHalfAndHalf, pset=pset, min_=1, max_=3)
toolbox.register("individual", tools.initIterate, creator.Tree, toolbox.expr)
toolbox.register("mate", gp.cxOnePoint)
toolbox.register("mutate", gp.mutUniform, expr=toolbox.expr, pset=pset)
for alias in ("mate", "mutate"):
    toolbox.decorate(alias, gp.staticLimit(operator.attrgetter("height"), 6))
toolbox.register("enemy_individual", tools.initRepeat, creator.Points, partial(random.uniform, -2, 2), 5)
toolbox.register("enemy_mate", tools.cxUniform, indpb=0.5)
toolbox.register("enemy_mutate", move_a_point)
toolbox.register("select", tools.selTournament, tournsize=3)
toolbox.register("play", play)

if __name__ == "__main__":
    sizes = tools.Statistics(len)
    sizes.register("largest", max)
    run = evolve(toolbox, 200, 25, 1, "output/runs/trees", evaluation="sampled", mutpb=0.4, stats=sizes)
    print(run.champion)
    program = gp.compile(run.champion, pset)
    assert all(program(x) == target(x) for x in range(-100, 100))
