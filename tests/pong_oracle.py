"""Pong between two networks, one game at a time. It shares no code with the package, and Numba can compile it."""

import numpy as np


def match(left, right, layers, serves, heading, noise, points=11, rally_ticks=1200):
    """Both sides' points and the ticks played. `serves` holds the vertical speed of each serve."""
    score, ticks, speed = [0, 0], 0, 20 / 3
    values, after = np.zeros(64, left.dtype), np.zeros(64, left.dtype)
    place, velocity, wanted = np.zeros(2), np.zeros(2), np.zeros(2)
    for vy in serves:
        x, y, vx = 0.0, 0.0, heading * speed
        place[:], velocity[:] = 0, 0
        for _ in range(rally_ticks):
            for who in range(2):
                weights, turn, row = right if who else left, 1 - 2 * who, 0
                values[0], values[1] = turn * x / 200, turn * y / 200
                values[2], values[3] = turn * vx / speed, turn * vy / speed
                values[4], values[5] = turn * place[who] / 200, turn * velocity[who] / 5
                values[6], values[7] = turn * place[1 - who] / 200, turn * velocity[1 - who] / 5
                for layer in range(1, len(layers)):
                    inputs = layers[layer - 1]
                    for neuron in range(layers[layer]):
                        total = weights[row + inputs]
                        for i in range(inputs):
                            total += weights[row + i] * values[i]
                        after[neuron], row = min(max(total, -1), 1), row + inputs + 1
                    for neuron in range(layers[layer]):
                        values[neuron] = after[neuron]
                wanted[who] = turn * 5 * values[0]
            for who in range(2):
                moved = min(max(place[who] + wanted[who], -131.25), 131.25)
                place[who], velocity[who] = moved, moved - place[who]
            x, y, ticks = x + vx, y + vy, ticks + 1
            if abs(y) > 150:
                y, vy = np.sign(y) * 300 - y, -vy
            if abs(x) > 200 - 1e-6:
                who = 1 if x > 0 else 0
                if abs(y - place[who]) > 18.75:
                    score[1 - who] += 1
                    break
                vx, vy = -vx, min(max(vy + velocity[who] + noise * np.random.normal(), -speed), speed)
        heading = -heading
        if max(score) == points:
            break
    return score[0], score[1], ticks
