"""These operators and evaluations need to know nothing of a user's game."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from deap import tools

from evo_blotto.core.game import measuring_of
from evo_blotto.core.individual import Genome, Individual, Population, assign, genomes
from evo_blotto.core.limits import MOST_LINEAR_SIZE, MOST_SIZE
from evo_blotto.core.memory import note_trained_on
from evo_blotto.core.payoffs import Seats
from evo_blotto.core.pieces import REAL_GENES, TWO_POPULATIONS, ZERO_SUM, Evaluation, Method, Piece
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.lineups import AGGREGATES, IN_LINEUPS
from evo_blotto.engine.matches import results_against, scored_against
from evo_blotto.engine.menu import Defaults, Menu
from evo_blotto.games.own.matches import Matches
from evo_blotto.settings import InputError, Kind, Setting
from evo_blotto.wording import listing

#: The random lineups beside the best partners, where an `aggregate` has to choose among matches.
FURTHER_LINEUPS = 4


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
        theirs, probabilities = rivals[opponent]
        if len(theirs) == 1:
            assign(population, *scored_against(toolbox, side, genomes(population), theirs))
        else:
            results = results_against(toolbox, side, genomes(population), theirs)
            assign(population, np.average(results, axis=1, weights=probabilities), results)
    note_trained_on(toolbox.memory, opponent)


AGAINST_FIXED = Evaluation(
    against_fixed,
    name="fixed",
    title="evaluation against a fixed opponent",
    about="Everyone meets one fixed opponent, which the script names.",
    settings={"opponent": Setting("opponent", "", "Its name.", Kind("text", str))},
    is_linear=True,
)


def nudge(toolbox: Toolbox, individual: Individual) -> tuple[Genome]:
    return (measuring_of(toolbox.game).nudge(individual, individual.side),)


def most_size(method: Method) -> int:
    return MOST_LINEAR_SIZE if method.evaluation.is_linear else MOST_SIZE


MENU = Menu(
    operators={
        "mate": Piece(partial(tools.cxUniform, indpb=0.5)),
        "mutate": Piece(nudge, takes_toolbox=True),
    },
    abilities=(ZERO_SUM, REAL_GENES, TWO_POPULATIONS),
    schemes=(AGAINST_FIXED,),
)

#: Genes without bounds start small, and have far to go. Narrow samples would all play alike.
WIDE = {"sigma": 1, "learning_rate": 0.25}
UNBOUNDED_MENU = replace(
    MENU,
    defaults=(
        *MENU.defaults,
        Defaults({"breeding": "mirrored-es"}, **WIDE),
        Defaults({"evaluation": "twins"}, **WIDE),
    ),
)
#: A network's play changes with all its weights at once, so they take small steps together.
#: Without decay they would drift until the neurons saturate.
NETWORK_MENU = replace(
    MENU,
    defaults=(
        Defaults(algorithm="mirrored-es", size=64),
        Defaults({"algorithm": "mirrored-es"}, evaluation="twins"),
        Defaults({"breeding": "mirrored-es"}, sigma=0.1, learning_rate=0.03, weight_decay=0.01),
    ),
)


def menu_for(menu: Menu, seats: Seats, cooperative: bool, settings: dict[str, Any]) -> Menu:
    """Return the menu, with lineups unless two players compete and add their points up."""
    defaults = []
    if cooperative:
        defaults.append(Defaults(evaluation="best-partners"))
        when: dict[str, Any] = {"evaluation": "best-partners", "aggregate": tuple(AGGREGATES)}
        defaults.append(Defaults(when, sample=FURTHER_LINEUPS))
    elif len(seats) > 2:
        defaults.append(Defaults(evaluation="sampled"))
    elif settings.get("aggregate") is None:
        return menu
    return replace(menu, schemes=(*menu.schemes, *IN_LINEUPS), defaults=(*menu.defaults, *defaults))
