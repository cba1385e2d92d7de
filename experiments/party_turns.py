from functools import cache, partial

import numpy as np

from evo_blotto.experiment import Metric, clearly_positive, experiment
from evo_blotto.games import party
from evo_blotto.games.party.kernel import fight
from evo_blotto.games.party.pictures import targets


@cache
def mirror_match(run):
    """How often the champion wins and loses against itself, always moving first."""
    pairs = np.zeros((20_000, 4), int)
    pairs[:, 2] = np.arange(len(pairs))
    return fight(run.game.rules, [run.champion], [run.champion], pairs, 1)[:, :2].mean(axis=0)


def focus(run):
    """The share of a party's first attacks that go to its favourite target."""
    weights = np.reshape(run.champion, run.game.rules.shape(0))
    return (weights / weights.sum(axis=1, keepdims=True)).mean(axis=0).max()


@experiment()
def main(lab):
    """Party combat: turns against simultaneous attacks

    What does the order of attacks change? With turns, a unit that is killed early in a round loses its attack.
    When attacks land together it still strikes, and both sides can die. These are two games, so neither row
    is better. Each GA champion of the `mixed` preset also fights itself, always moving first.
    *Focus* is the share of first attacks that go to the party's favourite target.
    """
    variants = {
        name: partial(party.toolbox, party.Rules("mixed", simultaneous=name == "simultaneous"))
        for name in ("turns", "simultaneous")
    }
    results = lab.run(variants, generations=500, measure_every=1000, effort=0)
    measures = [
        Metric("First mover wins", lambda run: mirror_match(run)[0]),
        Metric("Ties", lambda run: 1 - mirror_match(run).sum()),
        Metric("Focus", focus),
        Metric("Against uniform", lambda run: run.audits[0].scores["uniform"]),
    ]
    wins, ties, focused, _ = lab.compare(results, measures, "attacks")
    losses = 1 - wins.mean("simultaneous") - ties.mean("simultaneous")
    lab.answer(
        "With turns, moving first all but decides a battle between equals: the first mover wins "
        f"{wins.mean('turns'):.0%} of them. When attacks land together that edge is gone, "
        f"{ties.mean('simultaneous'):.0%} of the battles are ties, and the champions concentrate less on one target.",
        given=clearly_positive(wins["turns"] - 0.9)
        and abs(wins.mean("simultaneous") - losses) < 0.01
        and focused.below("simultaneous"),
    )
    for label, (run, *_) in results.items():
        lab.say(f"## Seed 1, {label}")
        lab.figure(targets(run.game.rules, run.champion, 0), label)


if __name__ == "__main__":
    main()
