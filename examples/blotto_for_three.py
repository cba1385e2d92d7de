"""Colonel Blotto for three. Each field goes to whoever sends it the most soldiers, and a tie splits it."""

import math
import random

from deap import base, creator

from evo_blotto import evolve

SOLDIERS = 12
FIELDS = 4

creator.create("Fields", base.Fitness, weights=(1.0,))
creator.create("Colonel", list, fitness=creator.Fields)


def play(*colonels):
    """The fields that each colonel takes."""
    taken = [0.0] * len(colonels)
    for forces in zip(*colonels):
        largest = max(forces)
        for colonel, force in enumerate(forces):
            if force == largest:
                taken[colonel] += 1 / forces.count(largest)
    return taken


def random_colonel():
    orders = random.choices(range(FIELDS), k=SOLDIERS)
    return creator.Colonel(orders.count(field) for field in range(FIELDS))


def move_soldiers(colonel):
    source, target = random.sample(range(FIELDS), 2)
    moved = random.randint(0, colonel[source])
    colonel[source] -= moved
    colonel[target] += moved
    return (colonel,)


toolbox = base.Toolbox()
toolbox.register("individual", random_colonel)
toolbox.register("mutate", move_soldiers)
toolbox.register("play", play)

if __name__ == "__main__":
    run = evolve(toolbox, 50, 30, 1, "output/runs/blotto-for-three", players=3, name="Blotto for three")
    found = run.findings()
    print(f"Three colonels who all play {run.champion} take {found['earns']:.3f} fields each.")
    print(f"One who deviates gains {found['deviation_gain']:.3f}, and NashConv is {found['nash_conv']:.3f}.")

    # No plan is safe. A colonel who gives up its strongest field can add a soldier to each of the others, and
    # so take all fields but one. It can't take them all, since it has no more soldiers than the rest.
    assert math.isclose(found["earns"], FIELDS / 3)
    assert math.isclose(found["deviation_gain"], FIELDS - 1 - FIELDS / 3)
