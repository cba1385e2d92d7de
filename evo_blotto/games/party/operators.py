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
    """One or more steps of `retarget`. A party gains by agreeing, so single changes seldom help."""
    _, columns = shapes[getattr(weights, "side", 0)]
    retarget(weights, columns, high)
    while random.random() < 0.5:
        retarget(weights, columns, high)
    return (weights,)


def retarget(weights: Weights, columns: int, high: int) -> Weights:
    """One unit, or all at once, copies a row, swaps two targets, or rescales one. In place."""
    rows = range(0, len(weights), columns)
    model = random.choice(rows)
    target = random.randrange(columns)
    other = random.randrange(columns)
    copied = weights[model : model + columns]
    move = random.random()
    factor = math.exp(random.gauss(0, math.log(high) / 2))
    rescaled = min(max(round(copied[target] * factor), 1), high)
    changed = rows if random.random() < 0.5 else [random.choice(rows)]
    for row in changed:
        here = row + target
        there = row + other
        if move < 0.2:
            weights[row : row + columns] = copied
        elif move < 0.45:
            weights[here], weights[there] = weights[there], weights[here]
        else:
            weights[here] = rescaled
    return weights
