"""The probability of fixation is how often a lone mutant's strategy takes over a population."""

from typing import Any, NamedTuple

import numpy as np

from evo_blotto.core.seeds import seed_or_new
from evo_blotto.games.dilemma.expected import expected_payouts
from evo_blotto.games.dilemma.grid import operators
from evo_blotto.games.dilemma.kernel import below, draw
from evo_blotto.games.dilemma.menu import Invasion
from evo_blotto.games.dilemma.rules import Rules, refuse_grid_rules
from evo_blotto.games.dilemma.strategies import machine_of, read_strategy
from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.compiling import compiled, interruptible
from evo_blotto.settings import InputError

#: Runs are refused if they are expected to take more updates × players than this, or some minutes.
MOST_WORK = 10**11
#: The kernel returns after about so much work, so that Ctrl-C is heard.
WORK_AT_ONCE = 10**8
#: It stands for a fitness of 0, which has no logarithm.
TINY = 1e-300


class Fixation(NamedTuple):
    #: The runs in which the mutant's strategy took over, and all runs.
    fixed: int
    runs: int
    #: Their ratio, and its 95% interval by Wilson's method.
    measured: float
    low: float
    high: float
    #: The closed form, and what a mutant that earns as the residents do would have.
    exact: float
    neutral: float
    seed: int


def fixation(mutant: Any, resident: Any, rules: Rules | None = None, **settings: Any) -> Fixation:
    """Let one mutant invade the residents many times, each time until one strategy is left.

    The population is well mixed: a player's payout is what it expects to earn per game in a match
    with each of the others.

    Args:
        mutant: A built-in name, a JSON file or a (name, machine) pair.
        resident: The same for all other players.
        rules: The game's rules.
        **settings: The options of `evo-blotto fixation`.
    """
    rules = rules or Rules()
    refuse_grid_rules(rules, "a well-mixed population has no grid")
    invasion = Invasion.of(settings)
    strategies = [read_strategy(resident, "resident"), read_strategy(mutant, "mutant")]
    scores = _scores(rules, [machine_of(each) for each in strategies], invasion)
    is_moran = invasion.learner == "moran"
    log_up, log_down = _log_rates(scores, is_moran)

    work = invasion.size * _mean_updates(log_up, log_down)
    if work * invasion.runs > MOST_WORK:
        raise InputError(_too_long(work, invasion.size))
    seed = seed_or_new(invasion.seed)
    stream = int(np.random.default_rng(seed).integers(2**62))
    at_once = max(1, int(WORK_AT_ONCE / work))
    fixed = 0
    with interruptible():
        for first in range(0, invasion.runs, at_once):
            fixed += _invade(scores, is_moran, stream, first, min(first + at_once, invasion.runs))

    low, high = wilson(fixed, invasion.runs)
    exact = _closed_form(log_up, log_down)
    neutral = 1 / invasion.size
    return Fixation(fixed, invasion.runs, fixed / invasion.runs, low, high, exact, neutral, seed)


def _scores(rules: Rules, machines: list[Any], invasion: Invasion) -> Array:
    """Return what the learner is given for a resident and a mutant, by the number of mutants."""
    earns = expected_payouts(rules, machines, machines)[:, :, 0]
    size = invasion.size
    mutants = np.arange(size + 1)
    residents = size - mutants
    of_resident = (residents - 1) * earns[0, 0] + mutants * earns[0, 1]
    of_mutant = residents * earns[1, 0] + (mutants - 1) * earns[1, 1]
    payouts = np.column_stack([of_resident, of_mutant]) / (size - 1)
    if invasion.learner == "fermi":
        return invasion.strength * payouts
    gains = (payouts - min(*rules.payoffs, 0)).round(12)
    return operators.moran_fitness(gains, invasion.strength)


def _log_rates(scores: Array, is_moran: bool) -> tuple[Array, Array]:
    """Return the log chances that an update adds a mutant and takes one, for 1 to size − 1."""
    size = len(scores) - 1
    mutants = np.arange(1, size)
    residents = size - mutants
    of_resident, of_mutant = scores[1:-1].T
    if not is_moran:
        unlike_pair = np.log(mutants * residents / (size * (size - 1)))
        lead = of_mutant - of_resident
        return unlike_pair - np.logaddexp(0, -lead), unlike_pair - np.logaddexp(0, lead)
    of_resident, of_mutant = np.maximum([of_resident, of_mutant], TINY)
    total = mutants * of_mutant + residents * of_resident
    unlike_pair = np.log(mutants * residents / size) - np.log(total)
    return unlike_pair + np.log(of_mutant), unlike_pair + np.log(of_resident)


def _log_products(log_up: Array, log_down: Array) -> Array:
    """Return the logs of 1, g1, g1 × g2, ..., where g is the chance down over the chance up."""
    return np.concatenate([[0], np.cumsum(log_down - log_up)])


def _closed_form(log_up: Array, log_down: Array) -> float:
    """Return 1 / (1 + g1 + g1 × g2 + ...), from Nowak's "Evolutionary Dynamics", 2006, ch. 6."""
    chance = float(np.exp(-np.logaddexp.reduce(_log_products(log_up, log_down))))
    return chance if chance > 10**20 * TINY else 0.0


def _mean_updates(log_up: Array, log_down: Array) -> float:
    """Return the mean absorption time, by summing the sojourn times at each number of mutants."""
    products = _log_products(log_up, log_down)
    from_here_on = np.logaddexp.accumulate(products[::-1])[::-1]
    sojourn_times = from_here_on[1:] - from_here_on[0] - products[1:] - log_up
    return float(np.exp(min(np.logaddexp.reduce(sojourn_times), 600)))


def _too_long(work: float, size: int) -> str:
    fitting = int(MOST_WORK / work)
    advice = f"At most {fitting:,} runs fit" if fitting else "Not even one run fits"
    return (
        f"a run would take about {work / size:.2g} updates until one strategy is left. {advice}. "
        "A smaller size or weaker selection makes runs shorter"
    )


@compiled
def _invade(scores: Array, is_moran: bool, seed: int, first_run: int, last_run: int) -> int:
    """Count the runs in which the mutants take over. Strategy 1 is theirs."""
    size = len(scores) - 1
    strategies = np.empty(size, np.uint8)
    each = np.empty(size)
    chosen = np.empty(1, np.int64)
    fixed = 0
    for run in range(first_run, last_run):
        stream = np.int64(draw(seed, run))
        strategies[:] = 0
        strategies[0] = 1
        mutants = 1
        scored_for = 0
        update = 0
        while 0 < mutants < size:
            if scored_for != mutants:
                for player in range(size):
                    each[player] = scores[mutants, strategies[player]]
                scored_for = mutants
            chosen[0] = below(draw(stream, 2 * update), size)
            update_seed = np.int64(draw(stream, 2 * update + 1))
            before = strategies[chosen[0]]
            if is_moran:
                operators.moran_updates(strategies, each, chosen, 0, 0, update_seed, strategies)
            else:
                operators.fermi_updates(strategies, each, chosen, 0, 0, update_seed, strategies)
            if strategies[chosen[0]] != before:
                mutants += -1 if before else 1
            update += 1
        fixed += mutants == size
    return fixed


def wilson(hits: int, tries: int) -> tuple[float, float]:
    """Return Wilson's 95% interval for a share, which stays sound with few hits or none."""
    z = 1.959964
    middle = (hits + z**2 / 2) / (tries + z**2)
    half = z * (hits * (tries - hits) / tries + z**2 / 4) ** 0.5 / (tries + z**2)
    return (middle - half if hits else 0.0), (middle + half if hits < tries else 1.0)
