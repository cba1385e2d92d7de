"""What happens in a signature run, and why.

Other seeds bring other runs, so each account has a test. A run that passes none gets only its figures.
"""

from typing import NamedTuple

import numpy as np

from evo_blotto.experiment import clearly_positive
from evo_blotto.wording import counted, signed

#: The generations between a champion and a recent one, and the least to one of long ago.
RECENT = 2
LONG_AGO = 50


class Story(NamedTuple):
    title: str
    in_brief: str
    paragraphs: list[str]


class Facts:
    def __init__(self, run):
        self.run = run
        self.champions = np.array([champion.strategy for champion in run.champions])
        steps = np.abs(np.diff(self.champions, axis=0)).sum(axis=1) / 2
        #: The generations that have a new champion, and the soldiers by which one differs from the last.
        self.changes = np.flatnonzero(steps) + 1
        self.step = steps[self.changes - 1].mean() if len(self.changes) else 0
        self.diversity = run.late("diversity")
        self.exploitability = run.late("population_exploitability")

    def against_earlier(self, gap):
        """The mean payoff of a champion against the one that many generations before it."""
        later = np.arange(gap, len(self.champions))
        pairs = np.array([later, later - gap])
        return self.run.game.outcomes([self.champions] * 2, pairs, 0)[:, 0].mean()

    def against_long_ago(self):
        return np.mean([self.against_earlier(gap) for gap in range(LONG_AGO, len(self.champions), 5)])

    def stands_still(self):
        last_change = self.changes.max(initial=0)
        return last_change < self.run.last.number / 2 and self.diversity < 0.05

    def goes_in_circles(self):
        if self.run.last.number < 2 * LONG_AGO:
            return False
        return self.against_earlier(RECENT) > 0.3 and abs(self.against_long_ago()) < 0.1


def story(label, run, results):
    facts = Facts(run)
    usual = np.array([each.late("diversity") for each in results["default"]])
    ours = np.array([each.late("diversity") for each in results[label]])
    if label == "no mutation" and facts.stands_still():
        return standstill(facts)
    if facts.goes_in_circles():
        if label in WHY_A_HERD and facts.exploitability > 0.8 and clearly_positive(usual - ours):
            return herd(facts, WHY_A_HERD[label], usual.mean())
        if label == "mild selection" and facts.exploitability < 0.6 and clearly_positive(ours - usual):
            return crowd(facts, usual.mean())
        return Story("a chase", "the champions go in circles", [circling(facts)])
    changes = f"the champion changes {counted(len(facts.changes), 'time')}"
    ending = f"the population's diversity is {facts.diversity:.2f}, and its exploitability {facts.exploitability:.2f}"
    return Story("in figures", changes, [f"In this run {changes}. Over the last quarter, {ending}."])


def circling(facts):
    return (
        f"The champion changes {len(facts.changes)} times in {facts.run.last.number} generations. It tends to beat "
        f"the champion of {RECENT} generations before, with a mean payoff of {signed(facts.against_earlier(RECENT))}, "
        f"so from close up this looks like progress. But against champions of {LONG_AGO} or more generations ago it "
        f"gets {signed(facts.against_long_ago())}. The run goes in circles, because every allocation loses to another "
        "that gives up one battle to win the rest, and selection rewards only beating the opponents of the day."
    )


WHY_A_HERD = {
    "small steps": "A mutation moves only one soldier, so children stay close to their parents",
    "harsh selection": "A tournament of 10 picks nearly all parents from the best few",
}


def herd(facts, why, usual_diversity):
    together = (
        f"{why}, and the population moves as one herd. A new champion is {facts.step:.1f} soldiers away from the last "
        f"on average, and diversity is {facts.diversity:.2f}, where default runs have {usual_diversity:.2f}. Members "
        "that are so alike share their weak spot: one allocation beats nearly all of them at once, for a payoff of "
        f"{facts.exploitability:.2f} over the last quarter. Whichever child gets near it takes the lead, and the herd "
        "follows."
    )
    return Story("a herd on the move", "the population runs in circles as one herd", [circling(facts), together])


def crowd(facts, usual_diversity):
    champions = (
        f"The title changes hands {len(facts.changes)} times, and the champions get nowhere. One earns "
        f"{signed(facts.against_earlier(RECENT))} against the champion of {RECENT} generations before, but "
        f"{signed(facts.against_long_ago())} against those of {LONG_AGO} or more ago, since it was chosen only for "
        "beating its own day's opponents."
    )
    apart = (
        "What sets this run apart is that the population doesn't all follow its champion. Mild selection gives the "
        f"best only a few more children than the rest, so about {facts.run.late('distinct'):.0f} of the "
        f"{facts.run.setup['size']} members are distinct, and diversity stays at {facts.diversity:.2f}, where default "
        f"runs have {usual_diversity:.2f}. No single allocation can beat such a mixed crowd every time. The best "
        f"reply to it earns {facts.exploitability:.2f} over the last quarter, so the population is a safer strategy "
        f"than its champion, against which the best reply earns {facts.run.late('exploitability'):.2f}."
    )
    brief = "the champions go in circles, but the population stays varied and is harder to exploit"
    return Story("a crowd that stays mixed", brief, [champions, apart])


def standstill(facts):
    run = facts.run
    last_change = facts.changes.max(initial=0)
    end = run.logbook[-1]
    champion = run.game.view.show(run.champion, 0)
    reply = run.game.view.show(run.audits[0].of_result.reply, 0)
    what = (
        f"The champion changes {counted(len(facts.changes), 'time')} up to generation {last_change}, and then never "
        f"again: {champion} holds the title to the end. Of the {run.logbook[0]['distinct']} distinct allocations at "
        f"the start, the last generation has {end['distinct']}."
    )
    why = (
        "Selection copies the winners over the rest, and crossover can make little that is new from parents that are "
        "alike. Without mutation, nothing brings the lost variety back. The run has not converged on a good "
        f"strategy, but only run out of others to try: {reply} beats its champion, whose payoff against `uniform` is "
        f"{signed(run.audits[0].scores['uniform'])}, where the first champion's was "
        f"{signed(run.logbook[0]['vs_uniform'])}."
    )
    return Story("a standstill", f"evolution comes to a stop in generation {last_change}", [what, why])
