"""The solver finds optimal play by double oracle (McMahan, Gordon and Blum, 2003).

It solves the game among a few allocations, adds the replies that beat the answer, and repeats.
A game that is too large for that gets fictitious play (Brown, 1951).
"""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.core.game import as_document
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.replies import Reply
from evo_blotto.games.blotto.game import Blotto, smallest_game
from evo_blotto.games.blotto.opponents import opponents
from evo_blotto.games.blotto.replies import knapsack
from evo_blotto.games.blotto.replies.annealing import MOST_CELLS, anneal
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.games.blotto.searches import Solving
from evo_blotto.games.blotto.solving.oracles import Oracle, Prover, oracle, weighted_mixture
from evo_blotto.games.blotto.solving.restricted import SIMPLEX_SIZE, RestrictedGame

#: The newest replies count this many times over, which damps the cycling of plain fictitious play.
OPTIMISM = 6


class Defence(NamedTuple):
    """It holds one side's mixture, and the strongest reply found to it."""

    mixture: Mixture
    reply: Reply


@dataclass(frozen=True)
class Solution:
    #: The mixtures' game. Where `game.shuffled`, each allocation is played in a random order.
    game: Blotto
    #: One a side, or just one where the budgets are equal.
    defences: list[Defence]

    @property
    def strategy(self) -> Mixture:
        return self.defences[0].mixture

    @property
    def exact(self) -> bool:
        """Tell whether the replies are the best. If not, `exploitability` is a lower bound."""
        return all(defence.reply.exact for defence in self.defences)

    @property
    def bounds(self) -> tuple[float, float]:
        """Return what the first side's mixture guarantees, and the most the second's concedes."""
        return -self.defences[0].reply.payoff, self.defences[-1].reply.payoff

    @property
    def value(self) -> float:
        """Return the first side's payoff under best play: the middle of `bounds`."""
        return round(sum(self.bounds) / 2, 12) + 0.0  # Adding 0.0 turns -0.0 into 0.0.

    @property
    def exploitability(self) -> float:
        """Return the gap between the bounds. With unequal budgets it is both sides' together."""
        return round(max(0.0, sum(defence.reply.payoff for defence in self.defences)), 12)

    def asdict(self) -> dict[str, Any]:
        summary = {
            name: getattr(self, name) for name in ("value", "bounds", "exploitability", "exact")
        }
        return summary | as_document(self.game, [defence.mixture for defence in self.defences])


def solve(
    rules: Rules, watch: Callable[[Solution], None] = lambda _: None, **settings: Any
) -> Solution:
    """Return an optimal mixture, or the best one by the time limit or Ctrl-C.

    Args:
        rules: The game's rules.
        watch: A function that is called with the solution so far.
        **settings: The options of `evo-blotto solve`, such as `time_limit`.
    """
    plan = Solving.of(settings)
    game = smallest_game(rules)
    deadline = time.monotonic() + plan.time_limit
    best: Solution | None = None
    seed = plan.seed or 0
    oracles = [oracle(game, side, seed) for side in range(game.sides)]
    prover = None
    if plan.time_limit and Prover.applies(game) and not all(each.exact for each in oracles):
        prover = Prover(game, plan.time_limit)
        oracles = [prover.with_enumeration(side, each) for side, each in enumerate(oracles)]
    try:
        for defences in _rounds(game, oracles, plan.tolerance, deadline, seed):
            if best:
                defences = list(map(_less_exploitable, best.defences, defences))
            best = Solution(game, defences)
            watch(best)
            reserved = prover.seconds_needed() if prover else 0
            is_late = time.monotonic() + reserved > deadline
            if best.exploitability <= plan.tolerance or is_late:
                break
        if prover and best:
            best = _proved(best, prover, blends=best.exploitability > plan.tolerance)
    except KeyboardInterrupt:
        if best is None:
            raise
    assert best
    # The best of many rounds is also the one whose search was least lucky, so search again, harder.
    defences = [_confirmed(game, side, each, seed) for side, each in enumerate(best.defences)]
    return Solution(game, defences)


def _proved(solution: Solution, prover: Prover, blends: bool) -> Solution:
    game = solution.game
    defences = []
    for side, defence in enumerate(solution.defences):
        mixture = prover.trimmed(prover.blend(side) if blends else defence.mixture)
        if mixture is None:
            return solution
        defences.append(Defence(mixture, prover.best_reply(game.rival(side), mixture)))
    return Solution(game, defences)


@lru_cache(maxsize=32)
def value_bounds(rules: Rules) -> tuple[float, float]:
    """Return bounds on the value for a small, fixed effort. They meet if the game is small."""
    game = smallest_game(rules)
    low = -1.0
    high = 1.0
    if rules.victory_rule.is_monotone:  # Whoever has more soldiers can copy the other's mixture.
        if rules.budgets[0] > rules.budgets[1]:
            low = 0.0
        else:
            high = 0.0
    if _is_quick_to_solve(game):
        oracles = [oracle(game, side, seed=0) for side in (0, 1)]
        rounds = _double_oracle(game, oracles, tolerance=1e-9, deadline=math.inf, most=SIMPLEX_SIZE)
        for defences in rounds:
            low = max(low, -defences[0].reply.payoff)
            high = min(high, defences[1].reply.payoff)
            if high - low < 1e-9:
                break
    return low, high


def _is_quick_to_solve(game: Blotto) -> bool:
    soldiers = max(game.budgets)
    steps = game.rules.battles * soldiers**2
    most_steps = 200_000 if game.shuffled else 10_000
    if knapsack.applies(game.rules, soldiers) and steps <= most_steps:
        return True
    return max(game.replies.listing_cost(side) for side in (0, 1)) <= 10**6


def _less_exploitable(old: Defence, new: Defence) -> Defence:
    return new if new.reply.payoff < old.reply.payoff else old


def _rounds(
    game: Blotto, oracles: list[Oracle], tolerance: float, deadline: float, seed: int
) -> Iterator[list[Defence]]:
    if game.shuffled or all(each.exact for each in oracles):
        yield from _double_oracle(game, oracles, tolerance, deadline)
    if not game.shuffled and time.monotonic() < deadline:
        for mixtures in fictitious_play(game, deadline, seed):
            defences, _ = _query_oracles(mixtures, oracles, wanted=16)
            yield defences


def _double_oracle(
    game: Blotto, oracles: list[Oracle], tolerance: float, deadline: float, most: int = 4000
) -> Iterator[list[Defence]]:
    """Yield rounds until nothing beats the mixtures, or a side needs over `most` allocations."""
    evens = [opponents(game.rules, side)["even"].genomes[:1] for side in range(game.sides)]
    mixtures = [Mixture.of(game.replies.canonical(even)) for even in evens]
    subgame: Any = RestrictedGame(game, mixtures, tolerance, most)
    if knapsack.applies(game.rules, max(game.budgets)) and not game.shuffled:
        from evo_blotto.games.blotto.solving.flows import Flows

        subgame = Flows(game.rules, mixtures)
    while mixtures:
        defences, found = _query_oracles(mixtures, oracles, subgame.wanted)
        yield defences
        gap = sum(defence.reply.payoff for defence in defences)
        mixtures = subgame.improve(found, gap, deadline)


def _query_oracles(
    mixtures: list[Mixture], oracles: list[Oracle], wanted: int
) -> tuple[list[Defence], list[Any]]:
    """Return the mixtures with their strongest replies, and all that each oracle gave."""
    found = []
    defences = []
    for each, theirs in zip(oracles, reversed(mixtures)):
        candidates, earned = each.ask(theirs, wanted)
        found.append((candidates, earned))
        strongest = candidates[earned.argmax()].tolist()
        reply = Reply(strongest, float(earned.max()), each.exact)
        defences.append(Defence(theirs, reply))
    defences.reverse()  # Each oracle challenged the other side's mixture.
    return defences, found


def _confirmed(game: Blotto, side: int, defence: Defence, seed: int) -> Defence:
    if defence.reply.exact:
        return defence
    reply = game.replies.best_reply(game.rival(side), defence.mixture, seed + 1, effort=12)
    if reply.exact or reply.payoff > defence.reply.payoff:
        return defence._replace(reply=reply)
    return defence


def fictitious_play(game: Blotto, deadline: float, seed: int) -> Iterator[list[Mixture]]:
    """Yield each side's mixture whenever the history has grown by half, and at the deadline.

    Each side keeps replying to the other's history, in which later replies weigh more.
    A restricted game's equilibrium is overfitted: at 100 soldiers over 10 weighted battles its
    exploitability stays near 0.9, which this average passes within a second.
    """
    rng = np.random.default_rng(seed)
    sides = range(game.sides)
    histories = [opponents(game.rules, side)["focused"].genomes[:1] for side in sides]
    steps = min(15 * game.rules.battles, 1000)
    due = 1000
    last = False
    while not last:
        played = len(histories[0])
        batch = 1 + played // 500
        shares = np.arange(1.0, played + 1)
        shares[-batch:] *= OPTIMISM
        grown = []
        for side, history in enumerate(histories):
            starts = history[rng.integers(played, size=batch)]
            theirs = histories[game.rival(side)]
            found = anneal(
                game.rules, starts, theirs, shares, steps, temperature=0.005, seed=seed + played
            )
            grown.append(np.concatenate([history, found]))
        histories = grown
        out_of_time = played > 100 and time.monotonic() > deadline
        last = out_of_time or histories[0].size > MOST_CELLS
        if last or played > due:
            due = 3 * played // 2
            weights = np.arange(1.0, len(histories[0]) + 1)
            yield [weighted_mixture(history, weights).support() for history in histories]
