"""These kernels fight battles side by side in lanes, without branches."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from evo_blotto import parallel
from evo_blotto.games.party.rules import Rules
from evo_blotto.numerics.arrays import Array, blocks
from evo_blotto.numerics.compiling import compiled, inlined
from evo_blotto.numerics.random_bits import STRIDE, counter, uniform

LANES = 128
#: Threads share more battles than this, which changes no result.
BATTLES_A_THREAD = 20_000
#: More than any product of two parties' sizes.
ARMED = 1024
ZERO = np.float32(0)
ONE = np.float32(1)


class Arena(NamedTuple):
    """These are the rules as the kernel reads them. The first side's units are numbered first."""

    attack: Array
    health: Array
    #: How many units the first side has.
    split: int
    #: For each side that may move first, the units in the order they act.
    turns: Array
    simultaneous: bool


class Lanes(NamedTuple):
    """These are battles in progress. The last axis of each array is the lane."""

    #: weights[attacker, i] is for the enemy's unit i.
    weights: Array
    health: Array
    #: 1 for the units that were alive when the round began, and so could be picked as targets.
    standing: Array
    forces: Array
    rng: Array
    #: Scratch: the roll of the dice, and the damage on its way.
    roll: Array
    blow: Array


@lru_cache(maxsize=32)
def arena(rules: Rules) -> Arena:
    units = [*rules.parties[0], *rules.parties[1]]
    attack = np.array([unit.attack for unit in units], np.float32)
    health = np.array([unit.health for unit in units], np.float32)
    split = len(rules.parties[0])
    turns = []
    for mover in (0, 1):
        turns.append([side * split + unit for side, unit in rules.turns(mover)])
    return Arena(attack, health, split, np.array(turns), rules.simultaneous)


def lanes(rules: Rules) -> Lanes:
    count = sum(rules.shape(0))
    most = max(rules.shape(0))
    return Lanes(
        weights=np.zeros((count, most, LANES), np.float32),
        health=np.zeros((count, LANES), np.float32),
        standing=np.zeros((count, LANES), np.float32),
        forces=np.zeros((2, LANES), np.float32),
        rng=np.zeros(LANES, np.uint32),
        roll=np.zeros(LANES, np.float32),
        blow=np.zeros(LANES, np.float32),
    )


@inlined
def _enter(
    rules: Arena, field: Lanes, lane: int, first: Array, second: Array, seed: int, battle: int
) -> None:
    """Set a lane up for a new battle, whose random numbers depend on its seed and number alone."""
    split = rules.split
    count = len(rules.attack)
    for unit in range(count):
        health = rules.health[unit]
        field.health[unit, lane] = health
        field.standing[unit, lane] = health > 0
    for i in range(split):
        for j in range(count - split):
            field.weights[i, j, lane] = first[i * (count - split) + j]
            field.weights[split + j, i, lane] = second[j * split + i]
    field.rng[lane] = counter(seed, battle)


@inlined
def _act(rules: Arena, field: Lanes, unit: int, n: int) -> None:
    """Make one unit attack in every lane, on a target picked by roulette selection.

    Picking now among those that were standing is the same as picking at the start of the round.
    """
    enemies = range(rules.split, len(rules.attack)) if unit < rules.split else range(rules.split)
    roll = field.roll
    blow = field.blow
    rng = field.rng
    attack = rules.attack[unit]
    able = field.standing[unit] if rules.simultaneous else field.health[unit]
    for lane in range(n):
        damage = attack if able[lane] > 0 else ZERO
        roll[lane] = ZERO
        blow[lane] = damage
    for i, enemy in enumerate(enemies):
        weight = field.weights[unit, i]
        standing = field.standing[enemy]
        for lane in range(n):
            roll[lane] += weight[lane] * standing[lane]
    for lane in range(n):
        rng[lane] += STRIDE
        roll[lane] *= uniform(rng[lane])
    for i, enemy in enumerate(enemies):
        weight = field.weights[unit, i]
        standing = field.standing[enemy]
        health = field.health[enemy]
        for lane in range(n):
            left = roll[lane] - weight[lane] * standing[lane]
            dealt = blow[lane] if left < 0 else ZERO
            undealt = blow[lane] - dealt
            remaining = health[lane] - dealt
            roll[lane] = left
            blow[lane] = undealt
            health[lane] = remaining


@inlined
def _new_round(rules: Arena, field: Lanes, n: int) -> None:
    """Mark who is standing, and sum each side's force.

    A living unit counts 1, and ARMED more if it can do harm.
    """
    for side in range(2):
        force = field.forces[side]
        for lane in range(n):
            force[lane] = ZERO
        for unit in range(rules.split, len(rules.attack)) if side else range(rules.split):
            health = field.health[unit]
            standing = field.standing[unit]
            worth = np.float32(1 + ARMED if rules.attack[unit] else 1)
            for lane in range(n):
                standing[lane] = ONE if health[lane] > 0 else ZERO
                force[lane] += worth * standing[lane]


@inlined
def _ended(field: Lanes, lane: int) -> bool:
    """Tell whether a side has no units left, or no living unit can do harm."""
    return field.forces[0, lane] * field.forces[1, lane] < ARMED


@inlined
def _settle(field: Lanes, lane: int, totals: Array) -> None:
    """Count an ended battle: for each side a win, its survivors if it won, and the enemy's left."""
    first = int(field.forces[0, lane]) % ARMED
    second = int(field.forces[1, lane]) % ARMED
    totals[0] += (first > 0) & (second == 0)
    totals[1] += (second > 0) & (first == 0)
    totals[2] += first * (second == 0)
    totals[3] += second * (first == 0)
    totals[4] += second
    totals[5] += first


@compiled
def series(
    rules: Arena, field: Lanes, first: Array, second: Array, pairs: Array, length: int
) -> Array:
    """Fight `length` battles for each pair, and return its totals as `_settle` counts them.

    A pair is a row of `first`, a row of `second`, a seed, and who moves first in its first battle.
    """
    totals = np.zeros((len(pairs), 6), np.int64)
    n = min(LANES, len(pairs) * length)
    owner = np.full(LANES, -1)
    ended = np.arange(LANES)
    for mover in range(2):
        pair = -1
        battle = length
        busy = 0
        while busy or pair < len(pairs):
            for unit in rules.turns[mover]:
                _act(rules, field, unit, n)
            _new_round(rules, field, n)
            count = 0
            for lane in range(n):  # Listed first, since a branch here would often be mispredicted.
                ended[count] = lane
                count += _ended(field, lane)
            for lane in ended[:count]:
                if owner[lane] >= 0:
                    _settle(field, lane, totals[owner[lane]])
                    owner[lane] = -1
                    busy = busy - 1
                while battle >= length and pair < len(pairs):
                    pair += 1
                    battle = (mover + pairs[pair, 3]) % 2 if pair < len(pairs) else length
                if pair < len(pairs):
                    ours = first[pairs[pair, 0]]
                    theirs = second[pairs[pair, 1]]
                    _enter(rules, field, lane, ours, theirs, pairs[pair, 2], battle)
                    owner[lane] = pair
                    busy = busy + 1
                    battle = battle + 2
    return totals


@compiled
def transcript(
    rules: Arena, field: Lanes, first: Array, second: Array, seed: int
) -> tuple[list[Array], Array]:
    """Fight one battle, in which the first side moves first.

    Return all health before it and after each turn, and its totals.
    """
    _enter(rules, field, 0, first, second, seed, 0)
    healths = [field.health[:, 0].copy()]
    totals = np.zeros(6, np.int64)
    _new_round(rules, field, 1)
    while not _ended(field, 0):
        for unit in rules.turns[0]:
            _act(rules, field, unit, 1)
            healths.append(field.health[:, 0].copy())
        _new_round(rules, field, 1)
    _settle(field, 0, totals)
    return healths, totals


def scored(rules: Rules, totals: Array, length: int) -> Array:
    """Turn each series' totals into both sides' shares of wins, then their mean scores."""
    wins, survivors, spared = np.split(totals / length, 3, axis=-1)
    sizes = np.array(rules.shape(0))
    living = np.array([sum(unit.health > 0 for unit in party) for party in rules.parties])
    enemy_sizes = np.flip(sizes)
    living_enemies = np.flip(living)
    not_won = 1 - wins
    kills = living_enemies * not_won - spared
    for_wins = rules.win_score * wins + rules.survivor_bonus * survivors / sizes
    otherwise = rules.loss_score * not_won + rules.kill_bonus * kills / enemy_sizes
    return np.concatenate([wins, for_wins + otherwise], axis=-1)


def seated(side: int, ours: Array, theirs: Array) -> tuple[Array, Array]:
    """Return the first side's array and then the second's, where `ours` is that side's."""
    return (theirs, ours) if side else (ours, theirs)


def fight(rules: Rules, first: Array, second: Array, pairs: Array, length: int) -> Array:
    """Play a series for each pair, and return both sides' shares of wins, then their mean scores.

    Args:
        rules: The game's rules.
        first: The first side's genomes, in rows.
        second: The second side's.
        pairs: For each, a row of `first`, a row of `second`, a seed, and who moves first.
        length: The battles in a series.
    """
    first = np.ascontiguousarray(first, np.float32)
    second = np.ascontiguousarray(second, np.float32)
    pairs = np.ascontiguousarray(pairs, np.int64)

    def play(rows: slice) -> Array:
        return series(arena(rules), lanes(rules), first, second, pairs[rows], length)

    cuts = blocks(len(pairs), max(1, BATTLES_A_THREAD // length))
    totals = np.concatenate(list(parallel.on_this_machine(play, cuts)))
    return scored(rules, totals, length)
