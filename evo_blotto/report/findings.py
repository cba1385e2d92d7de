"""The rows of the verdict's table. Each says what its figure means."""

from evo_blotto.core.game import measuring_of, zero_sum_of
from evo_blotto.core.view import View
from evo_blotto.measures.audit import mixture_scores
from evo_blotto.measures.exploitability import Exploit
from evo_blotto.report.verdict import first_mixtures_exploit, payoff_text, progress_of
from evo_blotto.runs.run import Run
from evo_blotto.views.blocks import Finding
from evo_blotto.wording import listing, percent, signed

#: A longer strategy is left to the report's own tables.
LONGEST_REPLY = 60


def findings(run: Run, side: int) -> list[Finding]:
    rows = run.game.view.findings(run, side)
    if run.game.measuring:
        rows += _of_a_mixture(run, side) if run.has_mixture else _of_champions(run, side)
        if run.last.number and not run.has_mixture and not run.trained_on:
            rows += [_setbacks(run, side), _cycle(run)]
        is_fair = run.game.measuring.value() == (0, 0)
        if run.sides > 1 and (run.audits[side].exploits or not is_fair):
            rows.append(value_of_the_game(run, side))
        rows += _weaknesses(run, side)
    elif run.game.general_sum:
        rows += _earnings(run, side)
    return rows


def who_is(view: View, opponent: str) -> str:
    what = view.opponents.get(opponent, "is an opponent that the script names")
    return f"“{opponent}” {what}."


def _about_opponent(run: Run, side: int, opponent: str) -> str:
    meaning = who_is(run.game.view, opponent)
    if opponent in run.opponents_trained_on(side):
        meaning += " The run was bred against it."
    return meaning


def _scale(run: Run) -> str:
    is_bounded = zero_sum_of(run.game).is_bounded
    return " (a win is +1, a loss -1)" if is_bounded else ""


def _of_champions(run: Run, side: int) -> list[Finding]:
    progress = progress_of(run, side)
    value = payoff_text(run, progress.start)
    meaning = f"The mean payoff{_scale(run)} of a generation's fittest, its champion"
    if run.last.number:
        value += f" → {payoff_text(run, progress.end)}"
        meaning += f": at the start, and {progress.when}"
    meaning += f". {_about_opponent(run, side, progress.opponent)}"
    rows = [Finding(f"Against {progress.opponent}", value, meaning)]
    for name, score in run.audits[side].scores.items():
        if name != progress.opponent:
            meaning = _about_opponent(run, side, name)
            rows.append(Finding(f"Last against {name}", payoff_text(run, score), meaning))
    return rows


def _of_a_mixture(run: Run, side: int) -> list[Finding]:
    rows: list[Finding] = []
    for name, score in mixture_scores(run.found(side), side).items():
        meaning = _about_opponent(run, side, name)
        if not rows:
            meaning = f"The mixture's mean payoff{_scale(run)}. {meaning}"
        rows.append(Finding(f"Against {name}", payoff_text(run, score), meaning))
    return rows


def _setbacks(run: Run, side: int) -> Finding:
    history = run.history
    clearly = "clearly " if history.noise else ""
    if run.sides == 1:
        meaning = f"The share of earlier champions that {clearly}beat the last one"
    else:
        meaning = (
            f"The share of the other side's earlier champions that do {clearly}better "
            "against the last one than in their own day"
        )
    if history.is_sample:
        meaning += f", in an even sample of {len(history.generations):,} generations"
    return Finding("Setbacks", percent(history.setbacks(side)), meaning + ".")


def _cycle(run: Run) -> Finding:
    generations = sorted({holder.generation for holder in run.history.cycle()})
    value = listing(generations) if generations else "none found"
    return Finding("Cycle", value, "Generations whose champions beat each other in a ring.")


def value_of_the_game(run: Run, side: int) -> Finding:
    low, high = measuring_of(run.game).value()
    if side:
        low, high = -high, -low
    if high - low < 1e-6:
        value = signed((low + high) / 2 if abs(low + high) > 1e-9 else 0, ".3g")
    elif high - low < 2 * zero_sum_of(run.game).scale:
        value = f"between {signed(low, '.3g')} and {signed(high, '.3g')}"
    else:
        value = "not known"
    meaning = "This side's mean payoff if both sides play as well as possible."
    return Finding("The game's value", value, meaning)


def _weaknesses(run: Run, side: int) -> list[Finding]:
    exploits = run.audits[side].exploits
    if not exploits:
        return []
    result = "mixture" if run.has_mixture else "champion"
    exploit = exploits[result]
    value = _amount(exploit)
    if run.sides == 1:
        meaning = "What that reply earns beyond the game's value, which is 0 here."
    elif exploit.shared:
        meaning = "What best replies earn, as the mean of both sides, which needs no game's value."
    else:
        meaning = "What that reply earns beyond what the game's value grants its side."
    meaning += " An optimal strategy has 0."
    if run.has_mixture and run.last.number:
        value = f"{_amount(first_mixtures_exploit(run, side))} → {value}"
        meaning += " The first figure is generation 0's."
    rows = [_best_reply(run, side, exploit), Finding("Exploitability", value, meaning)]
    if not run.has_mixture:
        meaning = "The same for the last population, played as a mixture."
        rows.append(Finding("Of the population", _amount(exploits["population"]), meaning))
    return rows


def _amount(exploit: Exploit) -> str:
    return str(exploit._replace(shared=False))


def _best_reply(run: Run, side: int, exploit: Exploit) -> Finding:
    game = run.game
    target = "the mixture" if run.has_mixture else "the last champion"
    reply = game.view.show(exploit.reply, game.rival(side))
    is_short = len(reply) <= LONGEST_REPLY and not reply.endswith("…")
    subject = reply if is_short else "It is the strategy that"
    if exploit.exact:
        meaning = f"{subject} does best against {target}"
    else:
        meaning = f"{subject} did best against {target} in a search"
    if exploit.payoff >= 1 and zero_sum_of(game).is_bounded:
        tried = " that was tried" if zero_sum_of(game).noise else ""
        meaning += f", and wins every {game.view.match_word}{tried}"
    elif not exploit.exact:
        meaning += ", which may have missed a better one"
    return Finding("Best reply earns", signed(exploit.payoff, ".3g"), meaning + ".")


def _earnings(run: Run, side: int) -> list[Finding]:
    audit = run.audits[side]
    assert audit.deviation
    whom = "a copy of itself" if run.sides == 1 else "the other side's champion"
    value = f"{audit.deviation.earns:z.4g}"
    meaning = f"What the champion, its generation's fittest, earns in a match against {whom}"
    if run.last.number:
        value = f"{run.row(side)['earns']:z.4g} → {value}"
        meaning += ": at the start, and at the end"
    rows = [Finding("Earnings", value, meaning + ".")]
    if audit.deviation.gain is not None:
        meaning = "What the last champion could add if it alone changed. It is 0 in an equilibrium."
        reply = run.game.view.show(audit.deviation.reply, side)
        if audit.deviation.gain and len(reply) <= LONGEST_REPLY:
            meaning += f" It would change to {reply}."
        gain = f"at least {audit.deviation.gain:.4g}" if audit.deviation.gain else "none found"
        rows.append(Finding("Gain by deviating", gain, meaning))
    for name, score in audit.scores.items():
        meaning = f"What the last champion earns. {_about_opponent(run, side, name)}"
        rows.append(Finding(f"Against {name}", f"{score:z.4g}", meaning))
    return rows
