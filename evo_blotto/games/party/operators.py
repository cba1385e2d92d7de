"""Varying a matrix of weights, which is kept as a flat list, row after row."""

import math
import random
from typing import Any

Weights = list[Any]


def swap_rows(
    first: Weights, second: Weights, shapes: list[tuple[int, int]]
) -> tuple[Weights, Weights]:
    """One-point crossover between rows. `shapes` is the matrix's shape on each side."""
    rows, columns = shapes[getattr(first, "side", 0)]
    if rows > 1:
        cut = random.randrange(1, rows) * columns
        first[cut:], second[cut:] = second[cut:], first[cut:]
    return first, second


def redraw(weights: Weights, gene_rate: float = 0.1, high: int = 99) -> tuple[Weights]:
    """Draw some weights anew."""
    weights[:] = [
        random.randint(1, high) if random.random() < gene_rate else weight for weight in weights
    ]
    return (weights,)


def regroup(weights: Weights, shapes: list[tuple[int, int]], high: int = 99) -> tuple[Weights]:
    """One or more steps of `retarget`. A party gains by agreeing, so changing single weights seldom helps."""
    retarget(weights, shapes[getattr(weights, "side", 0)][1], high)
    return regroup(weights, shapes, high) if random.random() < 0.5 else (weights,)


def retarget(weights: Weights, columns: int, high: int) -> Weights:
    """One unit, or all at once, copies a row, swaps two targets, or rescales one. In place."""
    rows = range(0, len(weights), columns)
    model = random.choice(rows)
    a = random.randrange(columns)
    b = random.randrange(columns)
    copied = weights[model : model + columns]
    move = random.random()
    rescaled = min(max(round(copied[a] * math.exp(random.gauss(0, math.log(high) / 2))), 1), high)
    for row in rows if random.random() < 0.5 else [random.choice(rows)]:
        if move < 0.2:
            weights[row : row + columns] = copied
        elif move < 0.45:
            weights[row + a], weights[row + b] = weights[row + b], weights[row + a]
        else:
            weights[row + a] = rescaled
    return weights
