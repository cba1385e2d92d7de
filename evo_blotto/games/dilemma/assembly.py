"""The dilemma's toolbox, for a grid or for machines that are bred."""

import dataclasses
from typing import Any

from evo_blotto.core.method import Method
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.assembly import assemble, choose
from evo_blotto.engine.menu import Defaults
from evo_blotto.games.dilemma.game import Dilemma, Lattice
from evo_blotto.games.dilemma.limits import GridLimits
from evo_blotto.games.dilemma.menu import (
    BIAS,
    GRID,
    LEARNER,
    MATCHER,
    MEMORY_CHECK,
    MENU,
    RADIUS,
    SELF_PLAY,
    STATES,
)
from evo_blotto.games.dilemma.rules import MATCH_RULES, Rules
from evo_blotto.settings import InputError, Setting

NOWAK_MAY_METHOD = (
    Defaults(matcher="all-neighbors"),
    Defaults({"matcher": "all-neighbors"}, self_play=True),
)


def toolbox(rules: Rules | None = None, **settings: Any) -> Toolbox:
    """A DEAP toolbox for these rules. Keywords are the options, such as learner="overall"."""
    rules = rules or Rules()
    usual = Rules(preset=rules.preset).asdict()
    changed = [name for name, value in rules.asdict().items() if value != usual[name]]
    menu = MENU
    if rules.preset == "nowak-may":
        menu = dataclasses.replace(MENU, defaults=MENU.defaults + NOWAK_MAY_METHOD)
    method = choose(menu, settings)

    if method.evaluation.population is not GRID:
        if rules.preset == "nowak-may":
            raise InputError("preset nowak-may is a lattice, and bred machines have no grid")
        for name in changed:
            if name not in MATCH_RULES:
                raise InputError(f"{name} would have no effect: bred machines have no grid")
        return assemble(Dilemma(rules, method.read(STATES)), method)

    if method.values["matcher"] == "all-neighbors" and "games" in changed:
        raise InputError(
            "games would have no effect: all-neighbors plays each neighbour once. "
            "Use rounds for more"
        )
    return assemble(Lattice(rules, _grid_limits(rules, method)), method)


def _grid_limits(rules: Rules, method: Method) -> GridLimits:
    """The built-in matcher and learner decide which sizes fit, even beside a user's own."""

    def if_used(setting: Setting, otherwise: Any) -> Any:
        return method.read(setting) if setting.name in method.values else otherwise

    method.read(LEARNER.setting)
    return GridLimits(
        rules,
        matcher=method.read(MATCHER.setting),
        radius=if_used(RADIUS, None),
        bias=if_used(BIAS, 1),
        self_play=if_used(SELF_PLAY, False),
        memory_check=method.read(MEMORY_CHECK),
    )
