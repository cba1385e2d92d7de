"""These make a toolbox that the engine can run, from what a user gives or from a run's setup."""

from pathlib import Path
from typing import Any

from deap import base

from evo_blotto import games
from evo_blotto.core.game import Game
from evo_blotto.core.replies import Replies
from evo_blotto.core.seeds import borrowed
from evo_blotto.core.simulation import Simulation
from evo_blotto.core.simulator import Simulator
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.menu import PARTS
from evo_blotto.games.own import game_class
from evo_blotto.games.own.from_deap import from_deap
from evo_blotto.games.own.matches import Matches
from evo_blotto.runs import folder
from evo_blotto.runs.plan import Plan
from evo_blotto.runs.setup import Setup
from evo_blotto.settings import InputError, refuse_unknown


def runnable(
    toolbox: Any,
    settings: dict[str, Any],
    simulator: Simulator | None = None,
    saved: Setup | None = None,
) -> Toolbox:
    """Return a game's toolbox as it is, or make one from a plain DEAP toolbox or a `Game`.

    A plain toolbox's test matches go by the `simulator`, and by the setup of a `saved` run.
    """
    if isinstance(toolbox, Toolbox | Game):
        settings = _without_seating(toolbox, settings)
    if isinstance(toolbox, Toolbox):
        refuse_unknown(settings, [setting.name for setting in Plan.declared()])
        game = toolbox.game
        if is_a_users_class(game.name) and game.replies is None:
            game.replies = Replies(game)
            game.replies.history_size = 24  # Its matches may be slow.
        if isinstance(game.script, Matches):
            game.script.show = getattr(toolbox, "show", None)
        return toolbox
    if isinstance(toolbox, Game):
        return runnable(game_class.toolbox_for(toolbox, **settings), {})
    if not isinstance(toolbox, base.Toolbox | list | tuple):
        raise InputError("evolve needs a toolbox, such as blotto.toolbox()")
    return from_deap(toolbox, simulator, saved, **settings)


def for_a_run(toolbox: Any, settings: dict[str, Any], setup: Setup) -> Toolbox:
    """Return the toolbox that can play for a run which has been made."""
    simulator = Simulator(Simulation.among(setup))
    with borrowed():
        made = runnable(toolbox, settings_for(toolbox, setup) | settings, simulator, setup)
    made.game.use(simulator)
    return made


def _without_seating(given: Toolbox | Game, settings: dict[str, Any]) -> dict[str, Any]:
    """Such a game has its own seats, so a keyword can only say the same again."""
    game = given.game if isinstance(given, Toolbox) else given
    own = {"players": len(game.seats), "seats": game.seats, "cooperative": bool(game.cooperative)}
    refused = ["play", *own, "aggregate"] if isinstance(given, Toolbox) else ["play", *own]
    for name in refused:
        if settings.get(name) not in (None, own.get(name)):
            raise InputError(
                f"{name} is for a plain DEAP toolbox, and {game.view.title} has rules of its own, "
                f"for {len(game.seats)} players"
            )
    return {name: value for name, value in settings.items() if name not in refused}


def is_a_users_class(game: str) -> bool:
    return game not in (*games.GAMES, *games.OWN_GAMES)


def settings_for(toolbox: Any, setup: Setup) -> dict[str, Any]:
    """A plain toolbox or a `Game` has no settings of its own, so it gets those that its run had."""
    if isinstance(toolbox, Toolbox):
        return {}
    if isinstance(toolbox, Game):
        return dict(setup["method"])
    of_the_game = ("name", "luck", "seats", "cooperative")
    return setup["method"] | {name: setup["rules"].get(name) for name in of_the_game}


def from_setup(setup: Setup, out: Path) -> Toolbox:
    """Return a toolbox without the user's functions. It can show a run, but not always play."""
    if is_a_users_class(setup["game"]):
        unknown = {"sides": folder.saved_sides(out), "title": setup["game"], "about": ""}
        absent = game_class.Absent(setup["game"], setup.get("outline", unknown))
        return game_class.toolbox_for(absent)
    game = games.package(setup["game"])
    settings = setup["method"]
    unknown_ones = unknown_parts(setup)
    if unknown_ones:  # The run can be read all the same, with just the game's own settings.
        names = [setting.name for setting in game.MENU.settings]
        settings = {name: settings[name] for name in names if name in settings}
        if "evaluation" in unknown_ones:
            settings["evaluation"] = "round-robin"
        else:
            settings["evaluation"] = setup["method"].get("evaluation")
    made = game.toolbox(game.Rules.of(setup["rules"]), **settings)
    made.game.use(Simulator(Simulation.among(setup)))
    return made


def unknown_parts(setup: Setup) -> list[str]:
    """Return "evaluation" and "breeding", where the run's is one that a script has added."""
    menu = games.package(setup["game"]).MENU
    chosen = {part: setup["method"][part] for part in PARTS if part in setup["method"]}
    return [part for part, name in chosen.items() if name not in menu.all_schemes(part)]
