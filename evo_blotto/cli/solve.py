"""The solve command."""

import json
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import numpy as np

from evo_blotto.cli.options import PATH, RUNS, given, json_option, options
from evo_blotto.cli.terminal import print_json, print_mixture, progress, say
from evo_blotto.core.referee import Player
from evo_blotto.games import blotto
from evo_blotto.games.blotto.searches import Solving
from evo_blotto.runs.files import check_writable, replace, unused
from evo_blotto.settings import InputError, Settings, setting, whole


@dataclass(frozen=True)
class Drawing(Settings):
    draw: int | None = setting(None, "Also draw this many allocations to play.", whole(1, 100_000))


@click.command()
@options(blotto.Rules)
@options(Solving)
@options(Drawing)
@click.option(
    "--out",
    type=PATH,
    help=f"A folder for the mixture and its plot. [default: a new one in {RUNS}]",
)
@json_option
def solve(out: Path | None, as_json: bool, **values: Any) -> None:
    """Find the optimal mixed strategy of a Blotto game, and its value."""
    rules = blotto.Rules.of(given(blotto.Rules, values))
    plan = Solving.of(given(Solving, values))
    draws = Drawing.of(given(Drawing, values)).draw or 0
    out = out or unused(RUNS / "solve")
    check_writable(out)
    if (out / "setup.json").exists():
        raise InputError(
            f"{out} is a run folder, and play would take its champion. Choose another folder"
        )
    if taken := [*out.glob("strategy.json"), *out.glob("*marginals.png")]:
        raise InputError(f"{taken[0]} exists. Choose another folder")
    out.mkdir(parents=True, exist_ok=True)
    started = time.monotonic()
    with progress() as show:
        solution = blotto.solve(
            rules,
            lambda best: show(
                time.monotonic() - started,
                plan.time_limit,
                f"solving: exploitability so far {best.exploitability:z.3g}",
            ),
            **plan.asdict(),
        )
    result = solution.asdict()
    game = solution.game
    replace(out / "strategy.json", json.dumps(result).encode())
    from evo_blotto.report.figures import png

    for side, (prefix, defence) in enumerate(zip(("", "enemy-"), solution.defences)):
        replace(
            out / f"{prefix}marginals.png",
            png(game.view.mixture_pictures(defence.mixture, side)[0]),
        )
    drawn = (
        Player("", solution.strategy, game.shuffled)
        .draw(draws, np.random.default_rng(plan.seed))
        .tolist()
    )
    if as_json:
        print_json(result | {"out": str(out), "drawn": drawn})
        return

    say(game.view.describe())
    print_mixture(game, solution.strategy, 0)
    say(
        "",
        *_standing(solution),
        *(f"Play: {game.view.show(allocation, 0)}" for allocation in drawn),
    )
    say(f"Saved: {out / 'strategy.json'} and {out / 'marginals.png'}")


def _standing(solution: Any) -> list[str]:
    gap = solution.exploitability
    low, high = solution.bounds
    value = f"Value for the first side: {solution.value:z.6g}"
    if solution.game.sides == 2 and not (solution.exact and gap <= 1e-6):
        value += f", an estimate {'within' if solution.exact else 'from'} {low:z.6g} to {high:z.6g}"
    if solution.exact and gap <= 1e-6:
        return [value, f"Exploitability: {gap:z.3g}, exact. This mixture is optimal."]
    reply = solution.game.view.show(solution.defences[0].reply.genome, 1)
    how = (
        f"{gap:z.3g}, exact"
        if solution.exact
        else f"at least {gap:z.3g}, as replies come from a search"
    )
    return [
        value,
        f"Exploitability: {how}. Not proved optimal; the strongest reply found is {reply}.",
    ]
