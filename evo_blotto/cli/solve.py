"""The solve command finds a Blotto game's optimal mixture."""

import json
import time
from pathlib import Path
from typing import Any

import click
import numpy as np

from evo_blotto.cli.options import PATH, RUNS, given, json_option, option, options
from evo_blotto.cli.terminal import print_json, print_mixture, progress, say
from evo_blotto.core.notation import Player
from evo_blotto.games import blotto
from evo_blotto.games.blotto.searches import Solving
from evo_blotto.runs.files import check_writable, create, locked, unused
from evo_blotto.settings import InputError, whole


@click.command()
@options(blotto.Rules)
@options(Solving)
@option("draw", "Also draw this many allocations to play.", whole(1, 100_000))
@click.option(
    "--out",
    type=PATH,
    help=f"A folder for the mixture and its plot. [default: a new one in {RUNS}]",
)
@json_option
def solve(draw: int | None, out: Path | None, as_json: bool, **values: Any) -> None:
    """Find the optimal mixed strategy of a Blotto game, and its value."""
    rules = blotto.Rules.of(given(blotto.Rules, values))
    plan = Solving.of(given(Solving, values))
    out = out or unused(RUNS / "solve")
    _check_target(out)
    with locked(out):
        _check_target(out)  # Another solve may have finished in the meantime.
        solution = _solve_with_progress(rules, plan)
        result = solution.asdict()
        create(out / "strategy.json", json.dumps(result).encode())
        _save_marginals(solution, out)
    game = solution.game
    player = Player("", solution.strategy, game.shuffled)
    drawn = player.draw(draw or 0, np.random.default_rng(plan.seed)).tolist()
    if as_json:
        print_json(result | {"out": str(out), "drawn": drawn})
        return

    say(game.view.describe())
    print_mixture(game, solution.strategy, 0)
    say("", _value_in_words(solution), _exploitability_in_words(solution))
    for allocation in drawn:
        say(f"Play: {game.view.show(allocation, 0)}")
    say(f"Saved: {out / 'strategy.json'} and {out / 'marginals.png'}")


def _check_target(out: Path) -> None:
    check_writable(out)
    if (out / "setup.json").exists():
        raise InputError(
            f"{out} is a run folder, and play would take its champion. Choose another folder"
        )
    taken = [*out.glob("strategy.json"), *out.glob("*marginals.png")]
    if taken:
        raise InputError(f"{taken[0]} exists. Choose another folder")


def _solve_with_progress(rules: blotto.Rules, plan: Solving) -> Any:
    started = time.monotonic()
    with progress() as show:

        def watch(best: Any) -> None:
            elapsed = time.monotonic() - started
            text = f"solving: exploitability so far {best.exploitability:z.3g}"
            show(elapsed, plan.time_limit, text)

        return blotto.solve(rules, watch, **plan.asdict())


def _save_marginals(solution: Any, out: Path) -> None:
    from evo_blotto.report.drawing.figures import Drawing

    names = ("marginals.png", "enemy-marginals.png")
    for side, defence in enumerate(solution.defences):
        pictures = solution.game.view.mixture_pictures(defence.mixture, side)
        create(out / names[side], Drawing(pictures[0]).png())


def _is_optimal(solution: Any) -> bool:
    return solution.exact and solution.exploitability <= 1e-6


def _value_in_words(solution: Any) -> str:
    text = f"Value for the first side: {solution.value:z.6g}"
    if solution.game.sides == 2 and not _is_optimal(solution):
        low, high = solution.bounds
        preposition = "within" if solution.exact else "from"
        text += f", an estimate {preposition} {low:z.6g} to {high:z.6g}"
    return text


def _exploitability_in_words(solution: Any) -> str:
    gap = solution.exploitability
    if _is_optimal(solution):
        return f"Exploitability: {gap:z.3g}, exact. This mixture is optimal."
    if solution.exact:
        amount = f"{gap:z.3g}, exact"
    else:
        amount = f"at least {gap:z.3g}, as replies come from a search"
    reply = solution.game.view.show(solution.defences[0].reply.genome, 1)
    return f"Exploitability: {amount}. Not proved optimal; the strongest reply found is {reply}."
