"""What the best reply earns against a strategy, beyond the game's value."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evo_blotto.core.game import Game, measuring_of
from evo_blotto.core.individual import Genome
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.payoffs import Payoffs
from evo_blotto.core.replies import Replies, Reply
from evo_blotto.numerics.arrays import Array

#: A smaller amount is the solver's rounding.
NOTHING = 1e-6
#: Against a large mixture, known strategies first meet this many of it. The best few then meet all.
SCREENED = 50
FINALISTS = 30
MOST_PAIRINGS = 200_000


class Exploit(NamedTuple):
    """0 is unbeatable. In a fair game 1 always loses. Unless `exact`, it is a lower bound."""

    amount: float
    exact: bool
    reply: Genome
    #: The reply's expected payoff.
    payoff: float
    #: Whether `amount` is the mean of both sides', which is known even if the game's value isn't.
    shared: bool = False
    #: By how much luck may have raised `payoff`. An amount within that counts as 0.
    margin_of_error: float = 0.0
    #: The fixed opponent that the reply comes from, if it does.
    opponent: str = ""
    #: Whether no reply earns more.
    is_best: bool = False

    @property
    def is_optimal(self) -> bool:
        return self.exact and self.amount < NOTHING

    def __str__(self) -> str:
        if not self.exact and not self.amount:
            return "none found"
        text = f"{self.amount:z.3g}"
        if not self.exact:
            text = f"at least {text}"
        if self.shared:
            text += " (the mean of both sides)"
        return text


def exploitability(
    game: Game, side: int, mixture: Mixture, seed: int = 0, effort: int = 1
) -> Exploit:
    """Return how far that side's mixture is from unbeatable. The result's `amount` is the figure.

    Args:
        game: The game, as `run.result()` gives it.
        side: The population that plays the mixture, counted from 0.
        mixture: The genomes and their probabilities.
        seed: The seed of the search, where a game has no exact best reply.
        effort: It multiplies that search's restarts.
    """
    replies = measuring_of(game)
    replier = game.rival(side)
    reply = replies.best_reply(replier, mixture, seed, effort)
    return _as_an_exploit(replies, replier, reply)


def no_worse_than(
    exploit: Exploit,
    game: Game,
    side: int,
    mixture: Mixture,
    known: Sequence[Array],
    seed: int,
    last_search: tuple[int, float] | None = None,
) -> Exploit:
    """Return that exploit, or a better one among the `known` strategies.

    `last_search` has the effort and the matches for a search that starts from the best of those.
    """
    replies = measuring_of(game)
    replier = game.rival(side)
    found = [exploit]
    for group in filter(len, known):
        ranked = _ranked(replies, replier, group, mixture, seed)
        candidates = ranked[:1].tolist()
        if last_search:
            candidates += replies.improved(replier, ranked[:FINALISTS], mixture, seed, *last_search)
        for genome in candidates:
            # The winner of a noisy contest looks better than it is, so it meets fresh luck.
            seeds = range(seed + 2, seed + 2 + replies.retrials)
            trials = [replies.measured(replier, genome, mixture, each) for each in seeds]
            reply = Reply(genome, float(np.mean(trials)), False, replies.margin_of_error())
            found.append(_as_an_exploit(replies, replier, reply))
    return max(found, key=lambda each: each.payoff)


def at_least_the_opponents(
    exploit: Exploit, game: Game, side: int, mixture: Mixture, scores: dict[str, float]
) -> Exploit:
    """Return that exploit, or a fixed opponent that earns more. The `scores` are the mixture's."""
    replies = measuring_of(game)
    replier = game.rival(side)
    name = min(scores, key=scores.__getitem__, default="")
    if not name or -scores[name] <= exploit.payoff:
        return exploit
    members = replies.fixed_opponents(replier)[name].genomes
    best = _ranked(replies, replier, members, mixture, 0)[0].tolist()
    reply = Reply(best, -scores[name], False, replies.margin_of_error())
    return _as_an_exploit(replies, replier, reply)._replace(opponent=name)


def _ranked(replies: Replies, side: int, group: Array, theirs: Mixture, seed: int) -> Array:
    """Return the group's best strategies against that mixture, best first."""

    def best_first(genomes: Array, opponent: Mixture) -> Array:
        earned = replies.payoffs.expected(side, genomes, opponent, seed)
        return genomes[np.argsort(-earned, kind="stable")]

    is_too_much = len(group) * len(theirs.genomes) > MOST_PAIRINGS
    if len(theirs.genomes) > SCREENED and is_too_much:
        sample = Mixture.of(theirs.genomes[theirs.spread(SCREENED, seed)].tolist())
        group = best_first(group, sample)[:FINALISTS]
    return best_first(group, theirs) if len(group) > 1 else group


def _as_an_exploit(replies: Replies, replier: int, reply: Reply) -> Exploit:
    low, high = replies.value()
    # Where the value is only bounded, take the end that keeps "at least" true.
    granted = -low if replier else high
    rounded = replies.payoffs.rounded
    payoff = rounded(reply.payoff, 9)
    lead = reply.payoff - granted
    margin = 0 if reply.exact else _margin(replies.payoffs, reply.margin_of_error)
    amount = rounded(lead, 9) if lead > margin else 0.0
    exact = reply.exact and high - low < NOTHING
    return Exploit(
        amount,
        exact,
        reply.genome,
        payoff,
        margin_of_error=reply.margin_of_error,
        is_best=reply.exact,
    )


def _margin(payoffs: Payoffs, margin_of_error: float) -> float:
    """On real genes a search nearly always finds a hair more, which is not worth reporting."""
    return max(margin_of_error, NOTHING * min(1, payoffs.scale))


def shared(payoffs: Payoffs, first: Exploit, second: Exploit) -> list[Exploit]:
    """Return both sides' exploits with their mean as the amount, which needs no game's value."""
    both = first.payoff + second.payoff
    margin = _margin(payoffs, first.margin_of_error + second.margin_of_error)
    amount = payoffs.rounded(both / 2, 9) if both > margin else 0.0
    exact = first.is_best and second.is_best
    return [each._replace(amount=amount, exact=exact, shared=True) for each in (first, second)]
