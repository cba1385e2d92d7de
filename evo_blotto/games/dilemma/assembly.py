"""The dilemma's toolbox, for a grid or for machines that are bred."""

import dataclasses
from typing import Any

from evo_blotto.core.pieces import Method
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.assembly import assemble, choose
from evo_blotto.engine.menu import Defaults
from evo_blotto.games.dilemma import menu
from evo_blotto.games.dilemma.field import Field
from evo_blotto.games.dilemma.game import Dilemma, Lattice
from evo_blotto.games.dilemma.grid import timeline
from evo_blotto.games.dilemma.grid.timeline import CHANGES, Change, Timeline, Values
from evo_blotto.games.dilemma.limits import USUAL_SIDE, GridLimits
from evo_blotto.games.dilemma.rules import Rules, changed_rules, refuse_grid_rules
from evo_blotto.settings import InputError, Setting

NOWAK_MAY_MENU = dataclasses.replace(
    menu.MENU, defaults=(*menu.MENU.defaults, Defaults(matcher="all-neighbors", self_play=True))
)


def toolbox(rules: Rules | None = None, changes: Any = None, **settings: Any) -> Toolbox:
    """A DEAP toolbox for these rules, ready for `evolve`.

    Args:
        rules: The game's `Rules`. Without them, the defaults hold.
        changes: What is set and painted in later turns, as `grid/timeline.py` describes.
        **settings: The command line's options with underscores, such as `learner="overall"`.
    """
    rules = rules or Rules()
    if settings.get("against") is not None and settings.get("evaluation") is None:
        settings["evaluation"] = menu.FIELD.name
    if settings.get("against") is None and settings.get("evaluation") == menu.FIELD.name:
        settings["against"] = menu.AGAINST.default  # So that its own defaults hold.
    method = choose(NOWAK_MAY_MENU if rules.preset == "nowak-may" else menu.MENU, settings)
    if changes:
        method.given[CHANGES.name] = changes
    if method.evaluation.population == menu.GRID:
        return _for_a_grid(rules, method)

    if rules.preset == "nowak-may":
        raise InputError("preset nowak-may is a lattice, and bred machines have no grid")
    refuse_grid_rules(rules, "bred machines have no grid")
    return assemble(Dilemma(rules, method.read(menu.STATES), _field(method)), method)


def with_values(rules: Rules, values: Values, changes: Any = None) -> Toolbox:
    """A grid's toolbox, from a value for everything that can change."""
    settings = timeline.in_effect(values)
    own_rules = {name: settings.pop(name, None) for name in timeline.RULES}
    return toolbox(dataclasses.replace(rules, **own_rules), changes, **settings)


def _field(method: Method) -> Field | None:
    if method.evaluation is not menu.FIELD:
        return None
    held_out = method.read(menu.HELD_OUT) if menu.HELD_OUT.name in method.given else None
    return Field.of(method.read(menu.AGAINST), held_out, method.read(menu.RELATIVES))


def _for_a_grid(rules: Rules, method: Method) -> Toolbox:
    matcher = method.values["matcher"]
    if matcher in menu.ONCE_EACH and "games" in changed_rules(rules):
        raise InputError(
            f"games would have no effect: matcher {matcher} plays each opponent once. "
            "Use rounds for more"
        )
    changes = method.read(CHANGES) if CHANGES.name in method.given else []
    if changes:  # Squares are painted by their numbers, which hold for one side only.
        rules = dataclasses.replace(rules, side=rules.side or USUAL_SIDE)
    game = Lattice(rules, _grid_limits(rules, method), changes)
    first = assemble(game, method)
    if changes:
        game.timeline = _timeline(rules, timeline.values_of(first), changes)
    return first


def _timeline(rules: Rules, values: Values, changes: list[Change]) -> Timeline:
    made = Timeline()
    for change in changes:
        turn = change["turn"]
        if "set" in change:
            values = values | change["set"]
            for name in sorted(change["set"].keys() - timeline.in_effect(values).keys()):
                raise InputError(f"changes: {name} would have no effect in turn {turn:,}")
            later = with_values(rules, values)
            later.game.limits.checked_size(None)
            made.turns.append(turn)
            made.toolboxes.append(later)
        for name, squares in change.get("paint", {}).items():
            if name not in rules.names or max(squares, default=0) >= (rules.side or 0) ** 2:
                raise InputError(
                    f"changes: turn {turn:,} paints a strategy or a square that the grid lacks"
                )
            made.paint.setdefault(turn, {})[rules.names.index(name)] = squares
    return made


def _grid_limits(rules: Rules, method: Method) -> GridLimits:
    """The built-in matcher and learner decide which sizes fit, even beside a user's own."""

    def if_used(setting: Setting, otherwise: Any) -> Any:
        return method.read(setting) if setting.name in method.values else otherwise

    method.read(menu.LEARNER.setting)
    return GridLimits(
        rules,
        matcher=method.read(menu.MATCHER.setting),
        radius=if_used(menu.RADIUS, None),
        bias=if_used(menu.BIAS, 1),
        self_play=if_used(menu.SELF_PLAY, False),
        updates=if_used(menu.UPDATES, 1),
        memory_check=method.read(menu.MEMORY_CHECK),
        has_changes=CHANGES.name in method.values,
    )
