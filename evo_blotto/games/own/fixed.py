"""Breeding against one of the fixed opponents that a user has named."""

import numpy as np

from evo_blotto.core.individual import Population, assign, genomes
from evo_blotto.core.memory import note_trained_on
from evo_blotto.core.pieces import Evaluation
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.matches import points_against
from evo_blotto.games.own.matches import Matches
from evo_blotto.settings import InputError, Kind, Setting
from evo_blotto.wording import listing


def against_fixed(toolbox: Toolbox, *populations: Population, opponent: str = "") -> None:
    """Fitness is what an individual earns against that opponent. Nothing coevolves."""
    matches = toolbox.game.script
    assert isinstance(matches, Matches)
    for side, population in enumerate(populations):
        rivals = matches.opponents[toolbox.game.rival(side)]
        if not opponent and len(rivals) == 1:
            (opponent,) = rivals
        if opponent not in rivals:
            known = listing(list(rivals)) if rivals else "none"
            raise InputError(
                "opponent must name a fixed opponent that every population has. "
                f"The {toolbox.game.view.side_name(side)} has {known}"
            )
        theirs = np.array([rivals[opponent]])
        assign(population, points_against(toolbox, side, genomes(population), theirs))
    note_trained_on(toolbox.memory, opponent)


AGAINST_FIXED = Evaluation(
    against_fixed,
    name="fixed",
    title="evaluation against a fixed opponent",
    about="Everyone meets one fixed opponent, which the script names.",
    settings={"opponent": Setting("opponent", "", "Its name.", Kind("text", str))},
    is_linear=True,
)
