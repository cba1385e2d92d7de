"""Blotto: the kernel, solving and contests.

FIELDS, a list of files like PATH, adds real contests (100 soldiers, battles worth 1 to 10) to `contest`.
"""

import os
import random
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

import plain
from evo_blotto import evolve, parallel
from evo_blotto.engine.matches import totals
from evo_blotto.games import blotto
from evo_blotto.games.blotto.game import Blotto
from evo_blotto.games.blotto.kernel import wars
from evo_blotto.games.blotto.replies import allocations
from timing import peak, race, timed


def distinct(count):
    random.seed(1)
    players = list({tuple(plain.allocation(100, 10)): None for _ in range(count + 100)})[:count]
    return list(map(list, players))


def solved(rules, **settings):
    solution, seconds = timed(blotto.solve, rules, **settings)
    bound = "" if solution.exact else "at least "
    print(f"{rules}\n  {len(solution.strategy.genomes):,} allocations, exploitability {bound}", end="")
    print(f"{solution.exploitability:.2g}, {seconds:.1f} s, {peak()}")
    return solution


def kernel():
    players = distinct(20_000)
    rows, few = np.array(players), players[:1000]
    assert blotto.points(blotto.Rules(100, 10), few).tolist() == plain.round_robin(few)
    for rf, war in ((0, plain.war), (0.5, plain.war_with_redistribution), (0.37, plain.war_with_redistribution)):
        rules = blotto.Rules(100, 10, redistribution=rf)
        ours, theirs = race(lambda r=rules: blotto.points(r, rows), lambda war=war: plain.round_robin(few, war))
        ours, theirs = 20_000 * 19_999 / 2e6 / ours, 1000 * 999 / 2e6 / theirs
        print(f"Rf {rf}: {ours:,.0f} M wars/s, plain Python {theirs:.2f} M: {ours / theirs:,.0f}×")


def scoring():
    players = distinct(20_000)
    rows, few = np.array(players), players[:1000]
    for name, war in (("first-to-20", plain.war_first_to_20), ("3-in-a-row", plain.war_3_in_a_row)):
        rules = blotto.Rules(100, 10, weights="rising", scoring=name)
        assert blotto.points(rules, few).tolist() == plain.round_robin(few, war)
        split = replace(rules, ties="split")
        ours, with_ties, theirs = race(
            partial(blotto.points, rules, rows),
            partial(blotto.points, split, rows),
            partial(plain.round_robin, few, war),
            repeats=3,
        )
        ours, with_ties = (20_000 * 19_999 / 2e6 / seconds for seconds in (ours, with_ties))
        theirs = 1000 * 999 / 2e6 / theirs
        print(
            f"{name}: {ours:,.0f} M wars/s ({with_ties:,.0f} M with split ties), "
            f"plain Python {theirs:.2f} M: {ours / theirs:,.0f}×"
        )


def scoring_file():
    source = (Path(__file__).parents[1] / "examples" / "streaks.py").read_text()
    rows = np.array(distinct(500))
    ways = []
    for text in (source, "import numba\n" + source.replace("def ", "@numba.njit\ndef ")):
        names = {}
        exec(text, names)
        ways.append(partial(blotto.points, blotto.Rules(100, 10, scoring=names["score"]), rows))
    as_written, compiled = (500 * 499 / 2e6 / seconds for seconds in race(*ways, repeats=3))
    print(f"plain Python {as_written:.2f} M wars/s, with numba.njit {compiled:.1f} M: {compiled / as_written:.0f}×")


def threads():
    rows, game = np.array(distinct(20_000)), Blotto(blotto.Rules(100, 10))

    def on(count):
        with parallel.on_threads(count):
            totals(game.round_robin, (rows,), 0, parallel.spread)

    one, two = race(lambda: on(1), lambda: on(2), repeats=15)
    print(f"one thread {one * 1e3:.0f} ms, two {two * 1e3:.0f} ms: {one / two:.2f}×")


def memory():
    _, seconds = timed(evolve, blotto.toolbox(blotto.Rules(100, 10)), 100_000, 1, 1, threads=1)
    print(f"population 100,000, generations 0 and 1: {seconds:.1f} s, {peak()}")


def generation():
    for size in ((20, 4), (100, 10)):
        toolbox, seeds = blotto.toolbox(blotto.Rules(*size)), iter(range(100))
        measured, bare, theirs = (
            1e3
            / 501
            * race(
                lambda: evolve(toolbox, 50, 500, next(seeds)),  # noqa: B023
                lambda: evolve(toolbox, 50, 500, next(seeds), measure_every=10**6),  # noqa: B023
                lambda size=size: plain.deap_script(*size, 500),
            )
        )
        print(
            f"{size[0]}/{size[1]}: plain DEAP {theirs:.2f} ms a generation; ours {measured:.2f} ms "
            f"({theirs / measured:.1f}×), and {bare:.2f} ms ({theirs / bare:.1f}×) without the measures"
        )


def nashpy():
    import nashpy

    every = allocations.every(20, 4)
    (ours,) = race(lambda: blotto.solve(blotto.Rules()))
    _, theirs = timed(nashpy.Game(wars.payoffs(blotto.Rules(), every, every)).linear_program)
    print(f"20/4: {ours * 1e3:.0f} ms, Nashpy's linear program {theirs:.1f} s: {theirs / ours:,.0f}×")


def solve():
    solved(blotto.Rules(100, 10, "margin"))
    solved(blotto.Rules(100, 10, "margin", "rising"))
    solved(blotto.Rules(50, 5))
    solved(blotto.Rules(100, 5))


def riddler():
    solution = solved(blotto.Rules(100, 10, weights="rising"), time_limit=300)
    # Hill climbing on the true payoffs shares no code or seed with the annealer that built the mixture.
    reply = solution.game.replies.climbed_reply(0, solution.strategy, seed=12345, restarts=200, steps=3000)
    print(f"  the strongest reply of an independent search, {reply.genome}, earns {reply.payoff:.4f}")


def nash_memory():
    for size in ((20, 4), (30, 4), (50, 4), (30, 5), (50, 5), (100, 5)):
        toolbox = blotto.toolbox(blotto.Rules(*size), algorithm="nash-memory")
        runs, seconds = zip(*(timed(evolve, toolbox, seed=seed) for seed in range(1, 11)))
        exploits = [run.audits[0].exploits["mixture"] for run in runs]
        assert all(exploit.exact for exploit in exploits)
        amounts = [exploit.amount for exploit in exploits]
        print(
            f"{size[0]}/{size[1]}, 10 seeds: exact exploitability median {np.median(amounts):.4f}, "
            f"worst {max(amounts):.4f}; {np.median(seconds):.1f} s a run"
        )


def contest():
    random.seed(1)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "field.csv")
        path.write_text("".join(f"entry {n},{','.join(map(str, plain.allocation(100, 10)))}\n" for n in range(100_000)))
        field, reading = timed(blotto.read_field, path)
    rules = blotto.Rules(100, 10, weights="rising")
    blotto.rank(rules, blotto.read_field("example"))
    _, ranking = timed(blotto.rank, rules, field)
    print(f"100,000 entries: read in {reading:.1f} s, ranked in {ranking:.1f} s on {parallel.cores()} cores, {peak()}")
    for path in filter(None, os.environ.get("FIELDS", "").split(os.pathsep)):
        field = blotto.read_field(path)
        searches, seconds = zip(*(timed(blotto.counter, rules, field, seed=seed, time_limit=0) for seed in range(10)))
        result, total = timed(blotto.counter, rules, field)
        print(
            f"{Path(path).name}: the worst of 10 seeds finds {min(each.best.points for each in searches)} points, in "
            f"{np.median(seconds):.1f} s; proved {result.proved} in {total:.1f} s"
        )


def contest_rules():
    """The first of FIELDS under the other scoring rules, ranked by mean."""
    for path in list(filter(None, os.environ.get("FIELDS", "").split(os.pathsep)))[:1]:
        field = blotto.read_field(path)
        for name in ("first-to-20", "3-in-a-row"):
            rules = blotto.Rules(100, 10, weights="rising", scoring=name)
            search = partial(blotto.counter, rules, field, rank_by="mean")
            found, seconds = zip(*(timed(search, seed=seed, time_limit=0) for seed in range(10)))
            totals = [round(each.best.mean * len(field.entries)) for each in found]
            result, total = timed(search)
            print(
                f"{Path(path).name}, {name}: 10 seeds find totals from {min(totals):,} to {max(totals):,}, in "
                f"{np.median(seconds):.1f} s; proved {result.proved} in {total:.1f} s"
            )


BENCHMARKS = [
    kernel,
    scoring,
    scoring_file,
    threads,
    memory,
    generation,
    nashpy,
    solve,
    riddler,
    nash_memory,
    contest,
    contest_rules,
]
