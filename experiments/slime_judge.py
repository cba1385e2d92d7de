"""Judge the player that slime.py wrote to a folder, and put its learning curve and a replay there.

    python experiments/slime_judge.py FOLDER OPPONENT.json...

An opponent has `layers` and `weights`, as the player has. The baseline of SlimeVolley-v0 has `inputs` and `recurrent`
in place of `layers`. Matches here are by the game's own rules, with no handicap and no shaped reward.
"""

import argparse
import csv
import json
from pathlib import Path

import numba
import numpy as np
from matplotlib.figure import Figure
from slime import NETWORK, late_mean, show
from slime_court import POINTS, TICKS, move_ball, move_slime, new_court, observe

from evo_blotto import Network, load

#: The points of the curve, as shares of the run.
STAGES = np.geomspace(1 / 128, 1, 8)


def feed_forward(layers):
    network = Network(layers)

    @numba.njit
    def act(weights, seen, state):
        return network.forward(weights, seen) > 0

    return act


def recurrent(inputs, neurons):
    network = Network([inputs + neurons, neurons])

    @numba.njit
    def act(weights, seen, state):
        state[:neurons] = np.tanh(network.forward(weights, np.concatenate((seen[:inputs], state[:neurons]))))
        return state[:3] > 0.75

    return act


def read_player(path):
    saved = json.loads(path.read_text("utf-8"))
    act = feed_forward(saved["layers"]) if "layers" in saved else recurrent(saved["inputs"], saved["recurrent"])
    return act, np.array(saved["weights"], float)


@numba.njit
def scores(act, weights, their_act, their_weights, matches):
    """Return the left player's points won less its points lost, for each match."""
    np.random.seed(0)
    results = np.zeros(matches)
    seen = np.zeros((2, 12))
    for match in range(matches):
        court = new_court()
        states = np.zeros((2, len(their_weights)))
        won = lost = 0
        for _ in range(TICKS):
            observe(court, 0, seen[0])
            observe(court, 1, seen[1])
            ours = act(weights, seen[0], states[0])
            theirs = their_act(their_weights, seen[1], states[1])
            move_slime(court, 0, ours[0], ours[1], ours[2])
            move_slime(court, 1, theirs[0], theirs[1], theirs[2])
            point = move_ball(court)
            won += point > 0
            lost += point < 0
            if POINTS in (won, lost):
                break
        results[match] = won - lost
    return results


def draw_curve(rows, folder):
    with open(folder / "curve.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([("opponent", "matches", "score", "margin"), *rows])
    figure = Figure((6, 3.5), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="matches of self-play", ylabel="mean score, with its 95% interval")
    for name in dict.fromkeys(row[0] for row in rows):
        matches, means, margins = np.array([row[1:] for row in rows if row[0] == name]).T
        axes.errorbar(matches, means, margins, label=f"against {name}")
    axes.axhline(0, color="grey", linewidth=0.5)
    axes.legend()
    figure.savefig(folder / "curve.svg", metadata={"Date": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("opponents", type=Path, nargs="+")
    parser.add_argument("--matches", type=int, default=1000, help="(default: 1000)")
    options = parser.parse_args()
    for name in ("curve.csv", "curve.svg", "replay.gif"):
        if (options.folder / name).exists():
            parser.error(f"{options.folder / name} is there already")

    run = load(options.folder / "run")
    act = feed_forward(NETWORK.layers)
    rows = []
    for path in options.opponents:
        opponent = read_player(path)
        for generation in (STAGES * run.last.number).round().astype(int):
            results = scores(act, late_mean(run, generation), *opponent, options.matches)
            margin = 1.96 * results.std() / np.sqrt(len(results))
            rows.append((path.stem, run.logbook[generation]["played"], round(results.mean(), 3), round(margin, 3)))
        print(f"{results.mean():.3f} ± {margin:.3f} against {path.stem}")
    draw_curve(rows, options.folder)

    player = late_mean(run, run.last.number)
    first, *others = show(player, player)
    first.save(options.folder / "replay.gif", save_all=True, append_images=others, duration=100, loop=0)


if __name__ == "__main__":
    main()
