"""What a run's measures say, as running text. `summary.py` puts the same into a table."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from evo_blotto.core.game import Game, zero_sum_of
from evo_blotto.measures.audit import mixture_scores
from evo_blotto.measures.exploitability import Exploit
from evo_blotto.measures.history import History, Holder
from evo_blotto.report.extras import deviation_in_words
from evo_blotto.runs.run import Run
from evo_blotto.wording import listing, percent, signed

#: A smaller change in payoff is not worth calling one.
SMALL = 0.03
#: A run with a cycle goes in circles if its last champion does badly against this share of the
#: earlier ones.
CIRCLING = 0.1
#: A champion with this exploitability is worth advice on how to do better.
EASILY_BEATEN = 0.5


class Progress(NamedTuple):
    """How the champions did against one fixed opponent."""

    opponent: str
    #: "improved", "got worse" or "made no clear progress".
    trend: str
    start: float
    end: float
    #: Which champions `end` is the mean of, in words.
    when: str


def verdict(run: Run, side: int = 0) -> list[str]:
    if not run.can_play:
        return [from_the_logbook(run, side)]
    sentences = run.game.view.verdict(run, side)
    sentences += [f"{each.name}: {each.value}." for each in run.game.view.findings(run, side)]
    sentences += deviation_in_words(run, side)
    if run.game.measuring:
        if run.has_mixture:
            sentences += [_mixture(run, side), _weakness(run, side)]
        else:
            sentences += [_progress(run, side), _cycling(run, side), _weakness(run, side)]
            sentences.append(advice(run, side))
    return [sentence for sentence in sentences if sentence]


def from_the_logbook(run: Run, side: int) -> str:
    """For a run that was opened without its script, so that nothing more can be played."""
    first = run.row(side)
    last = run.last_measured(side)
    changes = []
    for column in last:
        if column.startswith("vs_"):
            what = f"payoff against “{column.removeprefix('vs_')}”"
        elif column == "earns":
            what = "earnings against the champion that it meets"
        else:
            continue
        changes.append(
            f"the champion's {what} went from {first[column]:z.3g} to {last[column]:z.3g}"
        )
    if not changes or not last["generation"]:
        return "Only generation 0 was measured, and measuring more needs the run's script."
    return (
        f"Up to generation {last['generation']:,}, the last that was measured, {listing(changes)}."
    )


def advice(run: Run, side: int) -> str:
    """It comes once, after the last side."""
    if side < run.sides - 1 or run.trained_on:
        return ""
    exploits = [audit.of_result for audit in run.audits]
    is_beaten = any(exploit and exploit.amount >= EASILY_BEATEN for exploit in exploits)
    return run.game.view.advice() if is_beaten else ""


def payoff_text(run: Run, value: float) -> str:
    return signed(value) if zero_sum_of(run.game).is_bounded else signed(value, ".4g")


def _mixture(run: Run, side: int) -> str:
    size = len(run.found(side).mixture.genomes)
    if size > 1:
        result = f"a mixture of {size:,} strategies"
    else:
        result = "a mixture that holds a single strategy"
    last = run.audits[side].exploits.get("mixture")
    if last is None:
        scores = mixture_scores(run.found(side), side)
        earned = listing(
            [f"{payoff_text(run, score)} against “{name}”" for name, score in scores.items()]
        )
        return (
            f"The result is {result}. It earns {earned}. "
            "With effort 0, nothing has looked for what beats it."
        )
    if not run.last.number:
        return f"Nothing was bred, and the result is {result}."
    start = first_mixtures_exploit(run, side)
    return f"The result is {result}. Generation 0's mixture had exploitability {start}."


def first_mixtures_exploit(run: Run, side: int) -> Exploit:
    """Only its amount, and whether that is exact or shared, are generation 0's."""
    first = run.row(side)
    last = run.audits[side].exploits["mixture"]
    return last._replace(amount=first["mixture_exploitability"], exact=bool(first["mixture_exact"]))


def progress_of(run: Run, side: int) -> Progress:
    """Against the first fixed opponent that the run wasn't bred against."""
    last_scores = run.audits[side].scores
    trained_on = run.opponents_trained_on(side)
    unseen = [name for name in last_scores if name not in trained_on]
    name = unseen[0] if unseen else next(iter(last_scores))
    generations, scores = run.series(f"vs_{name}", side)
    is_late = (generations >= 0.75 * run.last.number) & (generations < run.last.number)
    late = [*scores[is_late], last_scores[name]]

    # A change counts when it stands out from how the late champions differ among themselves,
    # and from the luck in two measurements.
    change = np.mean(late) - scores[0]
    small = max(SMALL * zero_sum_of(run.game).scale, 2 * float(np.std(late)))
    small = max(small, 2 * math.sqrt(2) * run.luck_in_scores(side, name))
    trend = "made no clear progress"
    if abs(change) > small:
        trend = "improved" if change > 0 else "got worse"
    when = "over the last quarter of the run" if len(late) > 1 else "at the end"
    return Progress(name, trend, scores[0], float(np.mean(late)), when)


def _progress(run: Run, side: int) -> str:
    name, trend, start, end, when = progress_of(run, side)
    if not run.last.number:
        return (
            "Nothing was bred, and the best of generation 0 "
            f"earns {payoff_text(run, start)} against “{name}”."
        )
    sentence = (
        f"Against the fixed opponent “{name}”, the champions {trend}: their payoff was "
        f"{payoff_text(run, start)} at the start, and {payoff_text(run, end)} {when}."
    )
    last_scores = run.audits[side].scores
    worst = min(last_scores, key=lambda opponent: last_scores[opponent])
    if last_scores[worst] < last_scores[name]:
        sentence += (
            f" The last does worst against “{worst}”, with {payoff_text(run, last_scores[worst])}."
        )
    return sentence


def training_in_words(run: Run, side: int) -> str:
    _, best = run.series("best", side)
    return (
        f"Bred against {run.trained_on}, "
        f"the best fitness went from {best[0]:z.6g} to {best[-1]:z.6g}."
    )


def _cycling(run: Run, side: int) -> str:
    if not run.last.number:
        return ""
    if run.trained_on:  # These champions were never meant to beat each other.
        return training_in_words(run, side)
    history = run.history
    share = history.setbacks(side)
    setbacks = _setbacks_in_words(history, share)
    among = "the champions"
    if history.is_sample:
        among = f"an even sample of {len(history.generations):,} generations' champions"
    cycle = history.cycle()
    if not cycle:
        sought = "cycle of clear wins" if history.noise else "cycle"
        return f"No {sought} was found among {among}, and {setbacks}."
    trend = "The run goes in circles" if share >= CIRCLING else "The champions form cycles"
    generations = sorted({holder.generation for holder in cycle})
    example = f"as in generations {listing(generations)}"
    if history.is_sample:
        example += f", from {among}"
    return f"{trend} ({example}), and {setbacks}."


def _setbacks_in_words(history: History, share: float) -> str:
    how_many = percent(share) if share else "none"
    clearly = "clearly " if history.noise else ""
    sampled = " in the sample" if history.is_sample else ""
    if history.sides == 1:
        return f"the last champion {clearly}loses to {how_many} of the earlier ones{sampled}"
    return (
        f"{how_many} of the earlier opponents{sampled} do {clearly}better "
        "against the last champion than in their own day"
    )


def cycle_in_words(game: Game, cycle: list[Holder]) -> str:
    """As in "generation 5 beats 0, 9 beats 5, and yet 0 beats 9"."""
    if game.sides == 1:
        names = [str(holder.generation) for holder in cycle]
    else:
        names = [f"{holder.generation} ({game.view.side_name(holder.side)})" for holder in cycle]
    wins = [f"{winner} beats {loser}" for loser, winner in pairwise(names)]
    return f"generation {', '.join(wins)}, and yet {names[0]} beats {names[-1]}"


def is_optimal(exploit: Exploit) -> bool:
    return exploit.exact and exploit.amount < 1e-6


def _weakness(run: Run, side: int) -> str:
    game = run.game
    exploits = run.audits[side].exploits
    if not exploits:
        return ""
    name = "mixture" if "mixture" in exploits else "champion"
    exploit = exploits[name]
    if is_optimal(exploit):
        return f"The {name} is optimal: no reply earns more than the game's value grants."

    subject = "The best reply" if exploit.exact else "The best reply found"
    reply = game.view.show(exploit.reply, game.rival(side))
    if len(reply) <= 100:
        subject += f", {reply},"
    has_luck = zero_sum_of(game).noise
    if exploit.payoff < 1 or not zero_sum_of(game).is_bounded:
        about = "about " if has_luck else ""
        earns = f"earns {about}{signed(exploit.payoff, '.3g')}"
    else:
        earns = f"wins every {game.view.match_word}"
        if has_luck:
            earns += " that was tried"
    sentence = f"{subject} {earns}: the {name}'s exploitability is {exploit}"
    if name == "champion":
        sentence += f", and the population's is {exploits['population']}"
    sentence += "."
    if has_luck:
        sentence += " These are estimates, since luck plays a part."
    return sentence
