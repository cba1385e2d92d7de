"""This module turns a user's settings into a method, and that and a game into a toolbox."""

from typing import Any

from evo_blotto import parallel
from evo_blotto.core.game import Game
from evo_blotto.core.pieces import Breeding, Choice, Evaluation, Method, Need, Piece, Scheme
from evo_blotto.core.toolbox import ForPopulations, Toolbox, alias_of, bare
from evo_blotto.engine import checkpoint, populations
from evo_blotto.engine.menu import HELP, PARTS, USUAL, Menu
from evo_blotto.settings import InputError, checked, refuse_unknown


def choose(menu: Menu, settings: dict[str, Any]) -> Method:
    """Return the method that the settings ask for. None counts as not given."""
    refuse_unknown(settings, [setting.name for setting in menu.all_settings()])
    given = {name: value for name, value in settings.items() if value is not None}
    for name in given.keys() & HELP.keys():
        given[name] = checked(name, given[name], menu.choice_of(name).kind)

    preset = _preset(menu, given)
    game_defaults = menu.defaults_beside(given | preset)
    names = USUAL | game_defaults | given | preset
    evaluation = menu.all_schemes("evaluation")[names["evaluation"]]
    names = USUAL | dict(evaluation.suggests) | game_defaults | given | preset
    breeding = menu.all_schemes("breeding")[names["breeding"]]
    assert isinstance(evaluation, Evaluation) and isinstance(breeding, Breeding)
    _check_fit(menu, evaluation, breeding)

    defaults = {**USUAL, **breeding.suggests, **evaluation.suggests, **game_defaults, **preset}
    method = Method(names["algorithm"], evaluation, breeding, given, defaults, menu.all_pieces())
    _add_pieces(method, menu)
    return method


def _preset(menu: Menu, given: dict[str, Any]) -> dict[str, str]:
    """Return the algorithm, and the parts that it fixes."""
    usual = (USUAL | menu.defaults_beside({}))["algorithm"]
    algorithm = given.get("algorithm", usual)
    parts = menu.all_algorithms()[algorithm]
    for part, name in parts.items():
        if given.get(part, name) == name:
            continue
        if "algorithm" not in given:
            return {"algorithm": "ga"}  # This one fixes nothing.
        raise InputError(
            f"algorithm {algorithm} means {part} {name}, so it doesn't go with {part} {given[part]}"
        )
    return {"algorithm": algorithm, **parts}


def _check_fit(menu: Menu, evaluation: Evaluation, breeding: Breeding) -> None:
    for scheme in (evaluation, breeding):
        for need in scheme.needs:
            if need not in menu.abilities:
                raise InputError(f"{_lack(scheme, need)}. Try {', '.join(menu.algorithms())}")
    reason = why_not_together(evaluation, breeding)
    if reason:
        raise InputError(reason)


def why_not_together(evaluation: Evaluation, breeding: Breeding) -> str:
    """Say why the two can't make one algorithm, or return "" if they can."""
    if evaluation.population != breeding.population:
        usual = "a list of individuals"
        return (
            f"evaluation {evaluation.name} needs {evaluation.population or usual}, "
            f"and breeding {breeding.name} needs {breeding.population or usual}"
        )
    for scheme, other in ((evaluation, breeding), (breeding, evaluation)):
        if scheme.partner not in ("", other.name):
            return (
                f"{scheme.title} goes only with {scheme.partner}, and not with {other.name}. "
                f"Give the algorithm {scheme.name}"
            )
    if breeding.needs_same_opponents and not evaluation.has_same_opponents:
        return (
            f"{breeding.title} compares individuals on the same opponents, and in "
            f"{evaluation.title} each has its own. Try the evaluation round-robin"
        )
    return ""


def _lack(scheme: Scheme, need: Need) -> str:
    return f"{scheme.title} needs {need.words}, which this game doesn't have"


def _add_pieces(method: Method, menu: Menu) -> None:
    def add(alias: str, piece: Piece | Choice) -> None:
        if isinstance(piece, Choice):
            piece = piece.options[method.read(piece.setting, alias)]
        settings = menu.settings_of(piece).items()
        keywords = {keyword: method.read(setting, alias) for keyword, setting in settings}
        method.pieces[alias] = piece, keywords

    method.read(menu.choice_of("algorithm"), "evaluate")
    of_the_preset = USUAL | menu.defaults_beside({"algorithm": method.algorithm})
    parts = (method.evaluation.name, method.breeding.name)
    if method.algorithm == "ga" and parts != (
        of_the_preset["evaluation"],
        of_the_preset["breeding"],
    ):
        method.readers["algorithm"].clear()  # It no longer describes the run.
    for part, scheme in (("evaluation", method.evaluation), ("breeding", method.breeding)):
        _, alias = PARTS[part]
        method.read(menu.choice_of(part), alias)
        add(alias, scheme)
        for used in scheme.uses:
            add(used, menu.operator(used))
        for brought, piece in scheme.brings.items():
            add(brought, piece)
    if "record" in menu.operators and not method.breeding.population:
        add("record", menu.operators["record"])


def assemble(game: Game, method: Method) -> Toolbox:
    """Return a toolbox with the method's pieces. By now the game has read its own settings."""
    toolbox = Toolbox(game)
    toolbox.register("map", parallel.spread)
    if not method.breeding.population:
        toolbox.register("individual", populations.random_individual, toolbox)
        toolbox.register("population", populations.random_population, toolbox)
        toolbox.register("clone", populations.clone)
        toolbox.register("repair", game.repair)
    return configure(toolbox, method)


def configure(toolbox: Toolbox, method: Method, usual: Method | None = None) -> Toolbox:
    """Register the method's pieces. A toolbox that holds the `usual` method keeps what fits."""
    game = toolbox.game
    _check_players(game, method.evaluation)
    for scheme in (method.evaluation, method.breeding):
        for need in scheme.needs:
            if getattr(game, need.attribute) is None:
                raise InputError(_lack(scheme, need))
    method.refuse_unread()
    toolbox.method = method
    game.payoffs.seats = game.seats
    if not method.breeding.population:
        _register_bookkeeping(toolbox)

    registered = usual.pieces if usual else {}
    for alias in registered.keys() - method.pieces.keys():
        toolbox.unregister(alias)
    # A registration stays unless a given setting is about it, or the method has another piece.
    chosen = {alias for name in method.given for alias in method.readers[name]}
    for alias, (piece, keywords) in method.pieces.items():
        if alias in chosen or registered.get(alias) != (piece, keywords):
            arguments = [toolbox] if piece.takes_toolbox else []
            from_game = piece.from_game(game) if piece.from_game else {}
            toolbox.register(alias, piece.load(), *arguments, **keywords, **from_game)
    toolbox.evaluate = ForPopulations(toolbox.evaluate)
    toolbox.assembled = toolbox.replaced()
    return toolbox


def _register_bookkeeping(toolbox: Toolbox) -> None:
    toolbox.register("admit", populations.admit, toolbox)
    toolbox.register("record", populations.record, toolbox)
    toolbox.register("pack", checkpoint.pack)
    toolbox.register("unpack", checkpoint.unpack, toolbox)
    for side in range(1, max(2, toolbox.game.sides)):
        for alias in ("individual", "population"):
            toolbox.register(alias_of(alias, side), getattr(toolbox, alias), side=side)


def _check_players(game: Game, evaluation: Evaluation) -> None:
    if game.is_a_duel or evaluation.takes_any_players:
        return
    these = f"{len(game.seats)} who cooperate" if game.cooperative else str(len(game.seats))
    raise InputError(
        f"{evaluation.title} needs two players who compete, and this game has {these}. "
        "Try the evaluation sampled or hall-of-fame"
    )


def check_size_of_game(toolbox: Toolbox) -> None:
    """Ask the schemes in use, also those registered by hand, before anything is played."""
    in_use = [bare(piece) for piece in (toolbox.evaluate, toolbox.breed)]
    for piece in toolbox.method.known:
        if isinstance(piece, Scheme) and piece.check and piece.load() in in_use:
            piece.check(toolbox.game)
