"""A new evaluation: everyone challenges the last few champions."""

from dataclasses import dataclass

import numpy as np

from evo_blotto.extend import Evaluation, Setting, State, assign, genomes, points_against, whole


@dataclass
class Hill(State):
    kings: list  # An array of genomes for each side.


def king_of_the_hill(toolbox, *populations, kings=5):
    groups = [genomes(population) for population in populations]
    hill = Hill.load(toolbox.memory) or Hill([group[:1] for group in groups])
    next_hill = Hill([])
    for side, group in enumerate(groups):
        points = points_against(toolbox, side, group, hill.kings[toolbox.game.rival(side)])
        assign(populations[side], points)
        next_hill.kings.append(np.vstack([hill.kings[side], group[points.argmax()]])[-kings:])
    next_hill.store(toolbox.memory)


KING_OF_THE_HILL = Evaluation(
    king_of_the_hill,
    name="king-of-the-hill",
    title="king of the hill",
    about="Everyone challenges the last few champions.",
    is_algorithm=True,
    settings={"kings": Setting("kings", 5, "The champions to challenge.", whole(1, 100))},
)
