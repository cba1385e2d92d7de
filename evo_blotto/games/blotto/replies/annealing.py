"""Simulated annealing searches for replies where there are too many allocations to try all."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from evo_blotto.games.blotto.kernel import fighting, forces, wars
from evo_blotto.games.blotto.kernel.fighting import Front, fight
from evo_blotto.games.blotto.kernel.rule import KernelRule, kernel_rule, score_rule
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.games.blotto.searches import Ranking
from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.compiling import compiled, inlined

#: The most enemies times battles that a search plays against. Its lines take 127 times that.
MOST_CELLS = 2_000_000
#: Scores typically lie this share of the total worth from their mean, as payoffs lie 1 from theirs.
SPREAD_OF_SCORES = 0.2
BY_POINTS = Ranking()


@lru_cache(maxsize=32)
def force_map(rules: Rules, scale: int = 1) -> tuple[Array, bool]:
    """Return the matrix that turns an allocation into forces, and whether it is exact.

    Where exact forces would overflow, it is rounded, and may misjudge a battle that is nearly tied.
    """
    # The proof scores armies that have the whole budget in every battle.
    most = max(rules.budgets) * scale * rules.battles
    exact = forces.exact(rules, np.eye(rules.battles, dtype=int))
    if not rules.rf or forces.fits_int64(rules, most):
        return exact.astype(np.int64), True
    finest = 2**61 // most
    scales = np.array(forces.scales(rules), object)
    rounded = exact.astype(object) * finest // scales
    return rounded.astype(np.int64), False


def kernel_inputs(
    rules: Rules, enemies: Array, scale: int, by_score: bool
) -> tuple[KernelRule, Array, Front]:
    """Return the kernel's rule, the force map and one front, for enemies in 1/scale soldiers."""
    rule = score_rule(rules) if by_score else kernel_rule(rules)
    matrix, _ = force_map(rules, scale)
    theirs = enemies.astype(np.int64)
    if rules.rf:
        theirs = theirs @ matrix
    return rule, matrix * scale, fighting.front(rule, theirs, len(enemies))


def anneal(
    rules: Rules,
    starts: Array,
    enemies: Array,
    weights: Array,
    steps: int,
    temperature: float,
    seed: int,
    scale: int = 1,
    ranking: Ranking = BY_POINTS,
) -> Array:
    """Return the best allocation on a walk from each start, by simulated annealing.

    A step moves soldiers between two battles. One that loses payoff is kept with probability
    exp(-loss / temperature), and the temperature falls linearly to 0.
    See Kirkpatrick, Gelatt and Vecchi (1983), "Optimization by Simulated Annealing".
    """
    if rules.battles == 1:
        return starts
    if enemies.size > MOST_CELLS:
        rng = np.random.default_rng(seed)
        drawn = rng.choice(len(enemies), MOST_CELLS // rules.battles, p=weights / weights.sum())
        enemies = enemies[drawn]
        weights = np.ones(len(drawn))
    caps = np.array(rules.most_troops)
    starts = starts.astype(np.int64)
    if rules.own:  # The compiled walk can't call it.
        if enemies.dtype != object:
            enemies = enemies.astype(np.int64)
        outcomes = partial(_own_outcomes, rules.for_searching, enemies, scale, ranking)
        if ranking.by_mean:  # Scores have the user's own scale.
            temperature *= outcomes(starts).std()
        return _anneal_together(
            outcomes, weights / weights.sum(), caps, starts, steps, temperature, seed
        )
    stakes = ranking.stakes
    rule, matrix, front = kernel_inputs(rules, enemies, scale, ranking.by_mean)
    # The kernel weighs the enemies by 16-bit counts, so the temperature is scaled to match.
    counts = np.rint(weights / weights.max() * np.iinfo(np.int16).max).astype(np.int16)
    temperature *= int(counts.sum()) * rule.unit * sum(stakes) / 2
    if ranking.by_mean:
        temperature *= SPREAD_OF_SCORES
    return _anneal(
        rule, matrix, front, counts, stakes, caps, starts, steps, temperature, seed % 2**32
    )


@inlined
def score(
    rule: KernelRule, army: Array, enemy: Front, counts: Array, stakes: tuple[int, int]
) -> int:
    """Sum the army's outcomes against the whole front, each times its count and its stake."""
    total = 0
    wide = type(rule.zero)
    fight(rule, army, enemy, 0, len(counts))
    for start in range(0, len(counts), 512):  # No more can be added up in 32 bits.
        part = rule.zero
        outcomes = enemy.outcomes[start:]
        weights = counts[start : start + 512]
        for j in range(len(weights)):
            part = wide(part + outcomes[j] * weights[j])
        total += part
    for_a_win, for_a_loss = stakes
    if for_a_win == for_a_loss:
        return for_a_win * total
    wins = 0
    for j in range(len(counts)):
        wins += counts[j] * (enemy.outcomes[j] > 0)
    losses = wins - total
    return for_a_win * wins - for_a_loss * losses


@inlined
def deploy(allocation: Array, army: Array, matrix: Array, battle: int, troops: int) -> None:
    """Add troops to a battle, and their effect to the army's forces."""
    allocation[battle] += troops
    for later in range(battle, len(army)):
        army[later] += troops * matrix[battle, later]


@compiled
def _anneal(
    rule: KernelRule,
    matrix: Array,
    enemy: Front,
    counts: Array,
    stakes: tuple[int, int],
    caps: Array,
    starts: Array,
    steps: int,
    temperature: float,
    seed: int,
) -> Array:
    np.random.seed(seed)  # Numba's own generator, which belongs to this thread.
    found = starts.copy()
    battles = starts.shape[1]
    for walk in range(len(starts)):
        allocation = np.zeros(battles, np.int64)
        army = np.zeros(battles, np.int64)
        for battle in range(battles):
            deploy(allocation, army, matrix, battle, starts[walk, battle])
        current = score(rule, army, enemy, counts, stakes)
        best = current
        for step in range(steps):
            source = np.random.randint(battles)
            while not allocation[source]:
                source = np.random.randint(battles)
            target = (source + np.random.randint(1, battles)) % battles
            # Mostly a few soldiers, now and then a whole battle's, or a swap.
            drawn = int((allocation[source] + 2.0) ** (np.random.random() ** 2))
            moved = min(allocation[source], drawn)
            if np.random.random() < 0.1:
                moved = allocation[source] - allocation[target]
            moved = min(moved, caps[target] - allocation[target])
            moved = max(moved, allocation[source] - caps[source])
            deploy(allocation, army, matrix, source, -moved)
            deploy(allocation, army, matrix, target, moved)
            tried = score(rule, army, enemy, counts, stakes)
            cooled = temperature * (1 - step / steps)
            if tried >= current or tried - current > cooled * np.log(np.random.random()):
                current = tried
                if current > best:
                    best = current
                    for battle in range(battles):
                        found[walk, battle] = allocation[battle]
            else:
                deploy(allocation, army, matrix, source, moved)
                deploy(allocation, army, matrix, target, -moved)
    return found


def _own_outcomes(
    rules: Rules, enemies: Array, scale: int, ranking: Ranking, allocations: Array
) -> Array:
    """Return what each allocation gets against each enemy, under a user's scoring rule."""
    armies = allocations.astype(enemies.dtype) * scale
    if ranking.by_mean:
        return wars.scores(rules, armies, enemies, scale)
    payoffs = wars.payoffs(rules, armies, enemies, scale)
    for_a_win, for_a_loss = np.array(ranking.stakes) / np.mean(ranking.stakes)
    return payoffs * np.where(payoffs > 0, for_a_win, for_a_loss)


def _anneal_together(
    outcomes: Callable[[Array], Array],
    weights: Array,
    caps: Array,
    states: Array,
    steps: int,
    temperature: float,
    seed: int,
) -> Array:
    """Take the steps of `_anneal` in Python, all walks together, so that one call scores many."""
    rng = np.random.default_rng(seed)
    current = outcomes(states) @ weights
    found = states.copy()
    best = current.copy()
    for step in range(steps):
        proposals = _moved(states, caps, rng)
        tried = outcomes(proposals) @ weights
        cooled = temperature * (1 - step / steps)
        is_accepted = current - tried <= cooled * rng.exponential(size=len(states))
        states[is_accepted] = proposals[is_accepted]
        current[is_accepted] = tried[is_accepted]
        is_record = current > best
        found[is_record] = states[is_record]
        best[is_record] = current[is_record]
    return found


def _moved(allocations: Array, caps: Array, rng: np.random.Generator) -> Array:
    """Move soldiers between two battles of each: mostly a few, now and then all, or a swap."""
    count, battles = allocations.shape
    rows = np.arange(count)
    source = (rng.random(allocations.shape) * (allocations > 0)).argmax(axis=1)
    target = (source + rng.integers(1, battles, count)) % battles
    at_source = allocations[rows, source]
    at_target = allocations[rows, target]
    drawn = ((at_source + 2.0) ** (rng.random(count) ** 2)).astype(np.int64)
    swaps = rng.random(count) < 0.1
    moved = np.where(swaps, at_source - at_target, np.minimum(at_source, drawn))
    moved = np.clip(moved, at_source - caps[source], caps[target] - at_target)
    changed = allocations.copy()
    changed[rows, source] -= moved
    changed[rows, target] += moved
    return changed
