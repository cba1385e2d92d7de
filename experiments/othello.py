"""Learn Othello by self-play alone, as a game of one's own.

    python experiments/othello.py --time-limit 1800 --seed 1 --out FOLDER

It writes FOLDER/player.txt, an n-tuple network in the Othello League's format that plays White by
inversion, and its learning curve. The run itself is in FOLDER/run, and the same command continues it.

othello_board.py has the rules, othello_network.py the player, othello_spreads.py says how widely each
weight is searched, and othello_judge.py compares players.
"""

import argparse
import csv
import math
import time
from pathlib import Path

import numpy as np
import othello_judge as judge
from matplotlib.figure import Figure
from numba import njit
from othello_board import random_opening
from othello_network import WEIGHTS, as_tables, disc_lead, tables_of
from othello_spreads import spreads_for

from evo_blotto import InputError, evolve
from evo_blotto.games import own

#: A lead of this many discs counts as most of a win. Near misses tell more than wins and losses do.
CLEAR_LEAD = 16
#: The player is the mean of this last share of the champions, which evens out their wandering.
AVERAGED = 0.25
#: A short run comes first, to find out which boards arise in skilled play.
SCOUTING = {"size": 1000, "generations": 50}
CURVE_POINTS = 12
#: Only the weights' ratios matter. They have no bounds, so as they grow, sigma shrinks beside them.
METHOD = {"algorithm": "mirrored-es", "evaluation": "twins", "sigma": 1}
#: This suits a run of one or two thousand generations.
LEARNING_RATE = 0.04
#: The report's measures would take games from learning. The learning curve stands in for them.
UNMEASURED = {"effort": 0, "measure_every": 10**6, "report": False}


class Othello:
    """The game for networks near a given one. A gene is a weight, counted in that weight's spread."""

    def __init__(self, near, openings=50):
        """A match is that many openings, each of six random moves and played with both colours."""
        searched, spreads = spreads_for(near)

        @njit
        def weights_of(genome):
            weights = np.zeros(WEIGHTS)
            for gene in range(len(genome)):
                weights[searched[gene]] = genome[gene] * spreads[gene]
            return weights

        @njit
        def play(first, second):
            """What the first genome wins from the second, from -1 to 1."""
            ours = tables_of(weights_of(first))
            theirs = tables_of(weights_of(second))
            won = 0.0
            for _ in range(openings):
                black, white = random_opening(6)
                won += math.tanh(disc_lead(ours, theirs, black, white) / CLEAR_LEAD)
                won -= math.tanh(disc_lead(theirs, ours, black, white) / CLEAR_LEAD)
            return won / (2 * openings)

        self.weights_of = weights_of
        self.play = play
        self.games_a_match = 2 * openings
        self.rules = own.Rules(genome=[(None, None)] * len(searched), luck=1, name="Othello")

    def toolbox(self, **method):
        return own.toolbox(self.rules, self.play, **method)

    def player_at(self, run, generation):
        """The weights that the run would have given if it had ended there."""
        late = run.champions[math.ceil((1 - AVERAGED) * generation) : generation + 1]
        return self.weights_of(np.mean([champion.strategy for champion in late], axis=0))

    def games_at(self, run, generation):
        return run.logbook[generation]["played"] * self.games_a_match


def random_weights(seed):
    return np.random.default_rng(seed).normal(size=WEIGHTS)


def learn(options):
    """The game, its run, and the games that scouting took. The time limit is for both runs."""
    deadline = time.monotonic() + options.time_limit
    plan = UNMEASURED | {"seed": options.seed, "threads": options.threads}

    game = Othello(random_weights(options.seed), openings=10)
    scout = evolve(game.toolbox(**METHOD, learning_rate=0.3), **SCOUTING, **plan)
    scouted = game.games_at(scout, scout.last.number)
    game = Othello(game.player_at(scout, scout.last.number))

    def show_progress(run):
        if run.last.number % 100 == 0:
            print(f"generation {run.last.number:,}: {scouted + game.games_at(run, -1):,} games", flush=True)

    run = evolve(
        game.toolbox(**METHOD, learning_rate=LEARNING_RATE),
        size=options.size,
        time_limit=max(1, deadline - time.monotonic()),
        out=options.out / "run",
        watch=show_progress,
        **plan,
    )
    return game, run, scouted


def learning_curve(game, run, scouted):
    """Scores against two opponents that training never met, after ever more games."""

    def network_at(generation):
        return judge.network(as_tables(game.player_at(run, generation)))

    last = run.last.number
    opponents = {"the standard heuristic": judge.heuristic(), "the final player": network_at(last)}
    openings = judge.random_openings(500)
    rows = []
    for generation in np.unique(np.geomspace(1, last + 1, CURVE_POINTS).round().astype(int) - 1).tolist():
        player = network_at(generation)
        row = {"generation": generation, "games": scouted + game.games_at(run, generation)}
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


def set_aside(folder):
    """An earlier player may have been edited, and may be the better one. So none is replaced."""
    for name in ("player.txt", "curve.csv", "curve.svg"):
        path = folder / name
        number = 1
        while (kept := path.with_stem(f"{path.stem}-earlier-{number}")).exists():
            number += 1
        if path.exists():
            path.rename(kept)
            print(f"The earlier {name} is kept as {kept}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--time-limit", type=float, default=1800, help="seconds of evolution (default: 1800)")
    parser.add_argument("--seed", type=int, default=1, help="(default: 1)")
    parser.add_argument("--size", type=int, default=1000, help="of the population (default: 1000)")
    parser.add_argument("--threads", type=int, help="(default: all cores)")
    parser.add_argument("--out", type=Path, default=Path("output/runs/othello"), help="the folder to write to")
    options = parser.parse_args()
    if not options.time_limit > 0 or options.seed < 0:
        parser.error("--time-limit must be above 0, and --seed at least 0")

    try:
        game, run, scouted = learn(options)
    except InputError as error:
        parser.error(str(error))
    set_aside(options.out)
    judge.write_player(as_tables(game.player_at(run, run.last.number)), options.out / "player.txt")
    curve = learning_curve(game, run, scouted)
    write_curve(curve, options.out)
    print(f"{options.out / 'player.txt'} has learned from {curve[-1]['games']:,} games.")
    print(f"It scores {curve[-1]['the standard heuristic']:.2f} against the standard heuristic.")


if __name__ == "__main__":
    main()
