"""The dilemma, beside Axelrod and Mesa, which come with the benchmark extra."""

import resource
import tempfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from evo_blotto import evolve, tournament
from evo_blotto.games import dilemma
from evo_blotto.games.dilemma import kernel
from evo_blotto.games.dilemma.strategies import BUILT_IN, WITH_CHANCE
from timing import peak, race, timed


def missing(package):
    if not find_spec(package):
        print(f"skipped, since {package} is not installed")
    return not find_spec(package)


def beside_axelrod(machines, players, noise):
    """Every pair, in matches of 200 games. `players` are the same strategies as Axelrod's classes."""
    import axelrod as axl

    count, repeats = len(players), 500
    rules, machines = dilemma.Rules(games=200, noise=noise), kernel.machines(list(machines.values()))
    lefts, rights, _ = np.indices((count, count, repeats)).reshape(3, -1)
    # Made beforehand, since Axelrod is slow to set a match up.
    theirs = [axl.Match((first(), second()), turns=200, noise=noise, seed=1) for first in players for second in players]

    def in_axelrod():
        for match in theirs:
            match.play()
            match.final_score()

    seconds = race(lambda: kernel.matches(rules, machines, machines, lefts, rights, 1), in_axelrod)
    ours, axelrod = np.array([repeats, 1]) * count**2 * 200 / seconds
    print(f"{ours / 1e6:.0f} M games/s, Axelrod {axl.__version__} {axelrod / 1e3:.0f} k: {ours / axelrod:,.0f}×")


def noisy_matches():
    """Every pair of the eight built-in strategies without chance, in matches of 200 games with noise 0.05."""
    if missing("axelrod"):
        return
    import axelrod as axl

    players = [axl.Cooperator, axl.Defector, axl.TitForTat, axl.Grudger, axl.WinStayLoseShift, axl.TitFor2Tats]
    players += [axl.SuspiciousTitForTat, axl.Alternator]
    beside_axelrod(BUILT_IN, players, noise=0.05)


def matches_with_chance():
    """Every pair of the four built-in strategies with chance, in matches of 200 games without noise."""
    if missing("axelrod"):
        return
    import axelrod as axl

    beside_axelrod(WITH_CHANCE, [axl.Random, axl.GTFT, axl.FirstByJoss, axl.ZDExtort2], noise=0)


def lattice():
    """Nowak and May's 200 × 200 lattice. Ours is the whole of `evolve`, with its logbook and film."""
    if missing("mesa"):
        return
    import mesa
    from mesa.examples.advanced.pd_grid.model import PdGrid

    side, turns = 200, 400
    toolbox = dilemma.toolbox(dilemma.Rules(preset="nowak-may", side=side))
    model = PdGrid(side, side, "Simultaneous", PdGrid.payoff | {("D", "C"): 1.9}, seed=1)
    seconds = race(lambda: evolve(toolbox, generations=turns, seed=1), model.step)
    ours, theirs = np.array([turns, 1]) * side**2 / seconds
    print(f"{ours / 1e6:.0f} M cell updates/s, Mesa {mesa.__version__} {theirs / 1e3:.0f} k: {ours / theirs:,.0f}×")


def large_grid():
    """400 × 400 players who remember each other, with bias 1, for 100 turns."""
    evolve(dilemma.toolbox(), 16, 1)
    run, seconds = timed(evolve, dilemma.toolbox(dilemma.Rules(side=400), bias=1), generations=100, seed=1)
    print(f"{seconds:.1f} s, {run.row(-1)['played'] / seconds / 1e6:.0f} M games/s, {peak()}")


#: What students write: from a look at the last move to a count of the whole match.
HANDED_IN = [
    'return theirs[-1] if theirs else "C"',
    'return "D" if "D" in theirs[-{number} :] else "C"',
    'return "D" if theirs.count("D") > len(theirs) / {number} else "C"',
    'return "D" if random.random() < {number} / 100 else (theirs or "C")[-1]',
    'return "D" if sum(a != b for a, b in zip(mine, theirs)) > {number} else "C"',
]


def class_of_30():
    """30 Python files, with 200 games and 10 matches a pair, on all cores."""
    with tempfile.TemporaryDirectory() as folder:
        for number in range(1, 31):
            line = HANDED_IN[number % len(HANDED_IN)].format(number=number)
            Path(folder, f"{number}.py").write_text(f"import random\ndef move(mine, theirs):\n    {line}")
        found, seconds = timed(tournament, "dilemma", [folder], games=200, matches=10, seed=1)
    assert not found.left_out
    used = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    print(f"{seconds:.1f} s, and {sum(each.ru_utime + each.ru_stime for each in used):.1f} s of CPU time")


BENCHMARKS = [noisy_matches, matches_with_chance, lattice, large_grid, class_of_30]
