"""Learn slime volleyball by self-play alone, and write the player to FOLDER/player.json.

Plain self-play stalls once both sides defend perfectly, since no attack then earns anything. So in training one side
at a time is slow to react, and shaped rewards pay for a point that is won by far, and for fast and deep shots.
"""

import argparse
import json
from pathlib import Path

import numba
import numpy as np
from PIL import Image, ImageDraw
from slime_court import BALL, CLOCK, POINTS, TICKS, VX, X, Y, move_ball, move_slime, new_court, observe

from evo_blotto import InputError, Network, evolve
from evo_blotto.games import own

NETWORK = Network([12, 16, 16, 3])
#: In each tick the slow side keeps its last buttons, with a chance that is drawn for the match from 0 to this.
MOST_STICKY = 0.7
#: The sides change roles after each point, and after this many ticks. A rally takes as long to reach that chance.
TURN = 300
#: A point is worth 1, and up to 2 more if the ball lands this far from the loser.
FAR = 10
#: A ball that crosses the net earns its speed across times this.
PER_SPEED = 0.045
#: A shot earns up to 2.5 more as it comes near this depth.
DEEP = 18
#: With its shaped rewards, a match counts for at most this.
STAKES = 40


@numba.njit(inline="always")
def tick(court, players, buttons, seen, waiting):
    """Play one tick, in which the side `waiting` doesn't react, and return who has won a point."""
    for side in range(2):
        if side != waiting:
            observe(court, side, seen)
            outputs = NETWORK.forward(players[side], seen)
            for button in range(3):
                buttons[side, button] = outputs[button] > 0
    for side in range(2):
        move_slime(court, side, buttons[side, 0], buttons[side, 1], buttons[side, 2])
    return move_ball(court)


@numba.njit
def play(left, right):
    players = left.astype(np.float32), right.astype(np.float32)
    court = new_court()
    buttons = np.zeros((2, 3), np.bool_)
    seen = np.zeros(12, np.float32)
    stickiness = np.random.uniform(0, MOST_STICKY)
    slow = np.random.randint(2)
    won = lost = rally = 0
    shaping = depth = 0.0
    for number in range(1, TICKS + 1):
        rally += 1
        is_waiting = np.random.random() < stickiness * min(1, rally / TURN)
        ball_was_at = court[BALL, X]
        point = tick(court, players, buttons, seen, slow if is_waiting else -1)
        has_crossed = ball_was_at * court[BALL, X] < 0
        if point or has_crossed:
            shaping += 2.5 * np.sign(depth) * min(1, abs(depth) / DEEP) ** 4
            depth = 0.0
        elif abs(court[BALL, X]) > abs(depth):
            depth = court[BALL, X]
        if point or number % TURN == 0:
            slow = 1 - slow
        if point:
            won += point > 0
            lost += point < 0
            loser = 1 if point > 0 else 0
            shaping += 2 * point * min(1, abs(court[loser, X] - ball_was_at) / FAR)
            rally = 0
            court[CLOCK, 0] = 10  # A shorter wait for the serve saves time, and is the harder case.
        elif has_crossed:
            shaping += PER_SPEED * court[BALL, VX]
        if POINTS in (won, lost):
            break
    return min(max(won - lost + shaping, -STAKES), STAKES)


def show(left, right):
    """Yield every third tick of ten seconds, in which both sides react at once."""
    players = np.float32(left), np.float32(right)
    court, buttons, seen = new_court(), np.zeros((2, 3), bool), np.zeros(12, np.float32)
    for number in range(300):
        tick(court, players, buttons, seen, -1)
        if number % 3 == 0:
            yield picture(court)


def picture(court):
    def box(x, y, across, up):
        return 8 * (24 + x - across), 8 * (24 - y - up), 8 * (24 + x + across), 8 * (24 - y + up)

    image = Image.new("RGB", (384, 192), "white")
    draw = ImageDraw.Draw(image)
    for row, radius, colour in ((0, 1.5, "#0072B2"), (1, 1.5, "#E69F00"), (BALL, 0.5, "black")):
        shape = box(court[row, X], court[row, Y], radius, radius)
        draw.pieslice(shape, 0 if row == BALL else 180, 360, colour)
    draw.rounded_rectangle(box(0, 2, 0.5, 2), 4, "grey")
    draw.rectangle(box(0, 0.75, 24, 0.75), "lightgrey")
    return image


def learn(options):
    rules = own.Rules(NETWORK, stakes=STAKES, luck=1, name="slime volleyball")
    toolbox = own.toolbox(rules, play)
    toolbox.register("show", show)
    plan = {"time_limit": options.time_limit, "threads": options.threads, "measure_budget": 0.02, "effort": 0}
    return evolve(toolbox, 257, seed=options.seed, out=options.out / "run", measure_every=200, **plan)


def late_mean(run, generation):
    """The centre wanders with the luck of the matches, so its late mean plays better than its end."""
    late = run.champions[generation - generation // 8 : generation + 1]
    return np.mean([champion.strategy for champion in late], axis=0).round(6)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--time-limit", type=float, default=1800, help="seconds of evolution (default: 1800)")
    parser.add_argument("--seed", type=int, default=1, help="(default: 1)")
    parser.add_argument("--threads", type=int, help="(default: all cores)")
    parser.add_argument("--out", type=Path, default=Path("output/runs/slime"), help="the folder to write to")
    options = parser.parse_args()
    path = options.out / "player.json"
    if path.exists():
        parser.error(f"{path} is there already. Move it away to train on, or choose another folder")
    try:
        run = learn(options)
    except InputError as error:
        parser.error(str(error))
    player = {"layers": list(NETWORK.layers), "weights": late_mean(run, run.last.number).tolist()}
    path.write_text(json.dumps(player), "utf-8")
    print(f"{path} has learned from {run.logbook[-1]['played']:,} matches.")


if __name__ == "__main__":
    main()
