"""What a run's measures say, in three plain sentences."""

import numpy as np

from evo_blotto.engine.duel import Duel
from evo_blotto.runs.run import Run

#: A smaller change in payoff is not worth calling one.
SMALL = 0.03


def verdict(run: Run, side: int = 0) -> list[str]:
    measured = [_progress(run, side), _cycling(run, side), _weakness(run, side)] if isinstance(run.game, Duel) else []
    return [sentence for sentence in [*run.game.verdict(run, side), *measured] if sentence]


def _progress(run: Run, side: int) -> str:
    audit = run.audits[side]
    if "mixture" in audit.exploits:
        start, size = run.series("mixture_exploitability", side)[1][0], len(run.result(side)[1].genomes)
        return f"The result is a mixture of {size:,} strategies. Generation 0's mixture had exploitability {start:.3g}."
    name = next(name for name in audit.scores if name != run.trained_on)
    generations, scores = run.series(f"vs_{name}", side)
    if not run.last.number:
        return f"Nothing was bred, and the best of the random start earns {scores[0]:+.2f} against “{name}”."
    late = [
        *scores[(generations >= 0.75 * run.last.number) & (generations < run.last.number)],
        audit.scores[name],
    ]
    # A change counts when it stands out from how the late champions differ among themselves.
    change, small = np.mean(late) - scores[0], max(SMALL, 2 * float(np.std(late)))
    trend = "improved" if change > small else "got worse" if -change > small else "made no clear progress"
    when = "over the last quarter of the run" if len(late) > 1 else "at the end"
    worst = min(audit.scores, key=audit.scores.__getitem__)
    return (
        f"Against the fixed opponent “{name}”, the champions {trend}: their payoff was "
        f"{scores[0]:+.2f} at the start, and {np.mean(late):+.2f} {when}."
    ) + f" The last does worst against “{worst}”, with {audit.scores[worst]:+.2f}." * (worst != name)


def _cycling(run: Run, side: int) -> str:
    if not run.last.number or run.has_mixture:
        return ""
    if run.trained_on:  # These champions were never meant to beat each other.
        best = run.series("best", side)[1]
        return f"Bred against {run.trained_on}, the best fitness went from {best[0]:.6g} to {best[-1]:.6g}."
    share, cycle = run.history.setbacks(side), run.history.cycle()
    clearly = "clearly " * bool(run.history.noise)
    how_many = "none" if not share else "under 1%" if share < 0.01 else f"{share:.0%}"
    last = f"the last champion {clearly}loses to {how_many} of the earlier ones"
    if run.game.sides == 2:
        last = f"{how_many} of the earlier opponents do {clearly}better against the last champion than in their own day"
    if cycle:
        *others, final = cycle
        trend = "The run goes in circles" if share >= 0.1 else "The champions form cycles"
        return f"{trend} (as in generations {', '.join(map(str, others))} and {final}), and {last}."
    return f"No cycle was found among the champions, and {last}."


def _weakness(run: Run, side: int) -> str:
    exploits = run.audits[side].exploits
    if not exploits:
        return ""
    name = "mixture" if "mixture" in exploits else "champion"
    exploit, reply = exploits[name], run.game.show(exploits[name].reply, run.game.rival(side))
    reply = f", {reply}," if len(reply) <= 100 else ""
    if exploit.exact and exploit.amount < 1e-6:
        return f"The {name} is optimal: no reply earns more than the game's value grants."
    found = "Its best reply" if exploit.exact else "The best reply found"
    earns = f"wins every {run.game.match_word}" if exploit.payoff >= 1 else f"earns {exploit.payoff:+.3g}"
    rest = f", and the population's is {exploits['population']}" if name == "champion" else ""
    return f"{found}{reply} {earns}: the {name}'s exploitability is {exploit}{rest}."
