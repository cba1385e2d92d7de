"""Finding what the best replies to a generation earn, beyond the game's value."""

import copy
import math
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.core import budget
from evo_blotto.core.game import Game, from_stored, measuring_of, zero_sum_of
from evo_blotto.core.individual import Genome, genomes
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.payoffs import Payoffs
from evo_blotto.core.replies import Replies, Reply
from evo_blotto.core.run_log import Row
from evo_blotto.engine.registry import mixture_result
from evo_blotto.measures.measure import MeasuredRun, Moment
from evo_blotto.numerics.arrays import Array

#: A smaller amount is the solver's rounding.
NOTHING = 1e-6
#: Against a large mixture, known strategies first meet this many of it. The best few then meet all.
SCREENED = 50
FINALISTS = 30
MOST_PAIRINGS = 200_000
#: A search with fewer tries would too often report 0 for a strategy that is easily beaten. At
#: the end, the run's own strategies are tried too.
LEAST_TRIES = 100
LEAST_AT_THE_END = 10
#: These are shares of the budget that a side has left: for a search along the way and for a first
#: one at the end, for trying the run's own strategies, and for the last search against its result.
SEARCH = 0.3
FIRST_SEARCH = 0.04
KNOWN = 0.1
LAST_SEARCH = 0.9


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
    last_effort: int = 0,
) -> Exploit:
    """Return that exploit, or a better one among the `known` strategies.

    With a `last_effort`, a search starts from the best of those.
    """
    replies = measuring_of(game)
    replier = game.rival(side)

    def measured(genome: Genome) -> Exploit:
        # The winner of a noisy contest looks better than it is, so it meets fresh luck.
        seeds = range(seed + 2, seed + 2 + replies.retrials)
        trials = [replies.measured(replier, genome, mixture, each) for each in seeds]
        reply = Reply(genome, float(np.mean(trials)), False, replies.margin_of_error())
        return _as_an_exploit(replies, replier, reply)

    found = [exploit]
    for group in filter(len, known):
        ranked = _ranked(replies, replier, group, mixture, seed)
        found.append(measured(ranked[0].tolist()))
        if last_effort:
            searching = replies.within(LAST_SEARCH / len(known))
            with suppress(budget.Unaffordable):  # What has been found so far still holds.
                better = searching.improved(replier, ranked[:FINALISTS], mixture, seed, last_effort)
                found.extend(map(measured, better))
    return max(found, key=lambda each: each.payoff)


def at_least_the_opponents(
    exploit: Exploit, game: Game, side: int, scores: dict[str, float]
) -> Exploit:
    """Return that exploit, or a fixed opponent that earns more. The `scores` are that side's."""
    replies = measuring_of(game)
    replier = game.rival(side)
    name = min(scores, key=scores.__getitem__, default="")
    if not name or -scores[name] <= exploit.payoff:
        return exploit
    reply = Reply([], -scores[name], False, replies.margin_of_error())
    return _as_an_exploit(replies, replier, reply)._replace(opponent=name)


def _ranked(replies: Replies, side: int, group: Array, theirs: Mixture, seed: int) -> Array:
    """Return the group's best strategies against that mixture, best first."""

    def best_first(genomes: Array, opponent: Mixture) -> Array:
        earned = replies.payoffs.expected(side, genomes, opponent, seed)
        return genomes[np.argsort(-earned, kind="stable")]

    if len(group) * len(theirs.genomes) > replies.pairings:
        theirs = theirs.subsample(replies.pairings / len(group), seed)
        group = replies.affordable(group, len(theirs.genomes))
    is_too_much = len(group) * len(theirs.genomes) > MOST_PAIRINGS
    if len(theirs.genomes) > SCREENED and is_too_much:
        group = best_first(group, theirs.subsample(SCREENED, seed))[:FINALISTS]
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


#: By what is exploited: the "champion", the "population" played as a mixture, or the "mixture".
Exploits = dict[str, Exploit]


def column_of(name: str, figure: str) -> str:
    return figure if name == "champion" else f"{name}_{figure}"


def can_search(run: MeasuredRun, is_the_end: bool) -> bool:
    """Tell whether the budget pays for searches that could be expected to find anything."""
    least = (LEAST_AT_THE_END if is_the_end else LEAST_TRIES) + run.setup["size"]
    return measuring_of(run.game).within(SEARCH / run.sides).can_search(least)


def exploits_of(run: MeasuredRun, moment: Moment, is_the_end: bool) -> list[Exploits]:
    if not moment.effort:
        return [{} for _ in range(run.sides)]
    found = []
    for side in range(run.sides):
        with budget.at_most(budget.left() / (run.sides - side)):
            exploits = _of_one_side(run, moment, side, is_the_end)
        if not run.is_repeatable:
            exploits = {
                name: exploit._replace(exact=False, is_best=False)
                for name, exploit in exploits.items()
            }
        found.append(exploits)
    low, high = measuring_of(run.game).within(1).value()
    if run.sides == 2 and high - low > NOTHING:  # The game's value is not known.
        first, second = found
        for name in first:
            first[name], second[name] = shared(zero_sum_of(run.game), first[name], second[name])
    return found


def _within(game: Game, share: float) -> Game:
    """Return the game with measures that keep to that share of the budget that is left."""
    limited = measuring_of(game).within(share)
    if limited is game.replies:
        return game
    game = copy.copy(game)
    game.replies = limited
    return game


def _of_one_side(run: MeasuredRun, moment: Moment, side: int, is_the_end: bool) -> Exploits:
    game = run.game
    generation = moment.generation
    seed = generation.number
    share = FIRST_SEARCH if is_the_end else SEARCH
    champion = tuple(moment.champions[side])
    population = measuring_of(game).as_mixture(generation.populations[side])
    targets = {"population": (game, population), "champion": (game, Mixture.of([champion]))}
    exploits = {"champion": _of_a_champion(_within(game, share), side, champion, moment.effort)}
    # The population is nobody's result, so it gets less of any extra effort.
    effort = math.ceil(moment.effort / 4)
    exploits["population"] = exploitability(_within(game, share), side, population, seed, effort)
    result = mixture_result(game, generation.memory, side)
    if result:
        targets["mixture"] = result
        its_game = _within(result.game, share)
        exploits["mixture"] = exploitability(its_game, side, result.mixture, seed, moment.effort)
    if all(exploit.is_best for exploit in exploits.values()):
        return exploits

    # A search can miss what the run already holds. The result comes last, and gets what is left.
    rival = game.rival(side)
    found = [np.array([exploit.reply]) for exploit in exploits.values()]
    champion_of_the_rival = np.array([moment.champions[rival]])
    held = _held(run, moment, rival, is_the_end)
    for name, (its_game, mixture) in targets.items():
        is_the_result = name == ("mixture" if result else "champion")
        if exploits[name].is_best:
            continue
        known = _merged([*held, *found] if is_the_result else [champion_of_the_rival])
        last_effort = run.setup["effort"] if is_the_end and is_the_result else 0
        limited = _within(its_game, KNOWN if is_the_result else FIRST_SEARCH)
        exploit = no_worse_than(exploits[name], limited, side, mixture, known, seed, last_effort)
        # Its margin of error must be no narrower than that of the scores.
        limited = _within(its_game, FIRST_SEARCH)
        scores = _scores(run, moment, side, name, is_the_end)
        exploits[name] = at_least_the_opponents(exploit, limited, side, scores)
    return exploits


def _scores(run: MeasuredRun, moment: Moment, side: int, name: str, is_the_end: bool) -> Row:
    """Return what the measure of the fixed opponents has found for that target."""
    if is_the_end:
        concluded = run.concluded("opponents")
        return concluded[side].get(name, {}) if concluded else {}
    cells = moment.cells[side] if name == "champion" else {}
    return {
        column.removeprefix("vs_"): cell
        for column, cell in cells.items()
        if column.startswith("vs_")
    }


@lru_cache(maxsize=256)  # Champions reign for a while, and come back.
def _of_a_champion(game: Game, side: int, champion: tuple[Any, ...], effort: int) -> Exploit:
    return exploitability(game, side, Mixture.of([champion]), 0, effort)


def _held(run: MeasuredRun, moment: Moment, side: int, is_the_end: bool) -> list[Array]:
    """Return that side's strategies in the run. Those of its past count only at the end."""
    held = [genomes(moment.generation.populations[side]), np.array([moment.champions[side]])]
    if not is_the_end:
        return held
    result = mixture_result(run.game, moment.generation.memory, side)
    if result:
        held.append(result.mixture.genomes)
    held.append(run.champions_of(side, list(range(run.last.number + 1))))
    names = measuring_of(run.game).fixed_opponents(side).keys()
    for name in ("champion", "population", "mixture"):
        cells = run.logbook.select(column_of(name, "beaten_by"))[run.game.rival(side) :: run.sides]
        are_genomes = [cell for cell in cells if cell is not None and str(cell) not in names]
        # Up to 0.4.0, the logbook had only a part of a user's own individual.
        if run.game.is_flat or "dense_start" in run.setup:
            held += [np.array([from_stored(run.game, cell)]) for cell in are_genomes]
    return held


def _merged(groups: list[Array]) -> list[Array]:
    """Return one array for each length of genome, without duplicates."""
    by_length: dict[int, list[Any]] = {}
    for group in groups:
        by_length.setdefault(group.shape[1], []).extend(group.tolist())
    return [Mixture.of(rows).genomes for rows in by_length.values()]
