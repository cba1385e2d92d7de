"""Learn Othello by self-play alone, as a game of one's own.

    python experiments/othello.py --time-limit 1800 --seed 1 --out FOLDER

It writes FOLDER/player.txt, an n-tuple network in the Othello League's format that plays White by
inversion, and its learning curve. The run itself is in FOLDER/run, and the same command continues it.

othello_board.py has the rules, othello_network.py the player, and othello_judge.py compares players.
"""

import argparse
import csv
import math
from pathlib import Path

import numpy as np
import othello_judge as judge
from matplotlib.figure import Figure
from numba import njit
from othello_board import random_opening
from othello_network import GENES, as_tables, disc_lead, tables_of

from evo_blotto import InputError, evolve
from evo_blotto.games import own

#: A match is this many openings, each of six random moves and played with both colours.
OPENINGS = 10
GAMES_A_MATCH = 2 * OPENINGS
#: A lead of this many discs counts as most of a win. Near misses tell more than wins and losses do.
CLEAR_LEAD = 16
#: The player is the mean of this last share of the champions, which evens out their wandering.
AVERAGED = 0.1
CURVE_POINTS = 12

# Only the weights' ratios matter. They have no bounds, so as they grow, sigma shrinks beside them.
RULES = own.Rules(genome=[(None, None)] * GENES, luck=1, name="Othello")
METHOD = {"algorithm": "mirrored-es", "evaluation": "twins", "sigma": 1, "learning_rate": 0.05}


@njit
def play(first, second):
    """What the first genome wins from the second, from -1 to 1."""
    ours = tables_of(first)
    theirs = tables_of(second)
    won = 0.0
    for _ in range(OPENINGS):
        black, white = random_opening(6)
        won += math.tanh(disc_lead(ours, theirs, black, white) / CLEAR_LEAD)
        won -= math.tanh(disc_lead(theirs, ours, black, white) / CLEAR_LEAD)
    return won / GAMES_A_MATCH


def player_at(run, generation):
    """The tables of the player that the run would have given if it had ended there."""
    late = run.champions[math.ceil((1 - AVERAGED) * generation) : generation + 1]
    return as_tables(np.mean([champion.strategy for champion in late], axis=0))


def learning_curve(run):
    """Scores against two opponents that training never met, after ever more games."""
    last = run.last.number
    opponents = {"the standard heuristic": judge.heuristic(), "the final player": judge.network(player_at(run, last))}
    openings = judge.random_openings(500)
    rows = []
    for generation in np.unique(np.geomspace(1, last + 1, CURVE_POINTS).round().astype(int) - 1).tolist():
        player = judge.network(player_at(run, generation))
        row = {"generation": generation, "games": run.logbook[generation]["played"] * GAMES_A_MATCH}
        for name, opponent in opponents.items():
            row[name] = round(judge.scores(player, opponent, openings).mean(), 4)
        rows.append(row)
    return rows


def write_curve(rows, folder):
    with open(folder / "curve.csv", "w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)

    figure = Figure((7, 4), layout="constrained")
    axes = figure.subplots()
    for name in list(rows[0])[2:]:
        axes.plot([row["games"] for row in rows], [row[name] for row in rows], marker="o", label=f"against {name}")
    axes.set(xscale="log", xlabel="games of self-play", ylabel="score in 1,000 games", ylim=(0, 1))
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(folder / "curve.svg")


def show_progress(run):
    if run.last.number % 100 == 0:
        print(f"generation {run.last.number:,}: {run.logbook[-1]['played'] * GAMES_A_MATCH:,} games", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--time-limit", type=float, default=1800, help="seconds of evolution (default: 1800)")
    parser.add_argument("--seed", type=int, default=1, help="(default: 1)")
    parser.add_argument("--size", type=int, default=2000, help="of the population (default: 2000)")
    parser.add_argument("--threads", type=int, help="(default: all cores)")
    parser.add_argument("--out", type=Path, default=Path("output/runs/othello"), help="the folder to write to")
    options = parser.parse_args()
    if (options.out / "player.txt").exists() and not (options.out / "run").exists():
        parser.error(f"{options.out} has a player.txt of another run. Choose another folder")

    try:
        run = evolve(
            own.toolbox(RULES, play, **METHOD),
            size=options.size,
            seed=options.seed,
            time_limit=options.time_limit,
            threads=options.threads,
            out=options.out / "run",
            effort=0,
            measure_every=500,
            report=False,
            watch=show_progress,
        )
    except InputError as error:
        parser.error(str(error))
    judge.write_player(player_at(run, run.last.number), options.out / "player.txt")
    curve = learning_curve(run)
    write_curve(curve, options.out)
    print(f"{options.out / 'player.txt'} has learned from {curve[-1]['games']:,} games.")
    print(f"It scores {curve[-1]['the standard heuristic']:.2f} against the standard heuristic.")


if __name__ == "__main__":
    main()
