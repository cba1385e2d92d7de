"""A run's plan gets its game's usual values, within the game's limits."""

from typing import Any

from evo_blotto.core.limits import Extent
from evo_blotto.core.seeds import seeded
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.assembly import check_size_of_game
from evo_blotto.runs import start
from evo_blotto.runs.plan import ENDLESS, Plan
from evo_blotto.runs.setup import Setup
from evo_blotto.settings import InputError


def completed(toolbox: Toolbox, plan: Plan, saved: Setup | None, sources: list[Any]) -> Plan:
    """Return the plan with the game's usual values wherever the user gave none."""
    game = toolbox.game
    values = {name: toolbox.method.defaults[name] for name in ("size", "generations", "effort")}
    values["size"] = start.usual_size(sources, values["size"])
    values |= {name: value for name, value in plan.asdict().items() if value is not None}
    if plan.keep_populations and toolbox.method.breeding.population:
        raise InputError("keep_populations needs individuals, and this run has a grid")
    size = game.limits.checked_size(values["size"])
    values["size"] = size
    with seeded("sample"):
        check_size_of_game(toolbox)
    extent = Extent(size, values["generations"], plan.budget, bool(saved), toolbox.replaced())
    game.limits.check_length(extent)
    if plan.time_limit is not None and plan.generations is None:
        values["generations"] = _longest(toolbox, extent)
    usual_gap = game.replies.measure_every(size) if game.replies else 10
    if saved and saved.get("dense_start"):  # The usual gap may have been another then.
        values.setdefault("measure_every", saved["measure_every"])
    values.setdefault("measure_every", toolbox.method.defaults.get("measure_every", usual_gap))
    return Plan.of(values)


def _longest(toolbox: Toolbox, extent: Extent) -> int:
    """Return ENDLESS, or about the most generations that the game's limits allow."""
    generations = ENDLESS
    while generations > extent.generations:
        try:
            toolbox.game.limits.check_length(extent._replace(generations=generations))
            return generations
        except InputError:
            generations //= 2
    return extent.generations
