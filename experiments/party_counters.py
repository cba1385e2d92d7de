from functools import partial

from evo_blotto.experiment import Measure, experiment
from evo_blotto.games import party
from evo_blotto.games.party.rules import PRESETS

#: About what Nash memory plays by default.
BATTLES = 55_000_000


def counter_wins(run):
    """Nobody ties on the presets, so a payoff gives the share of wins."""
    return (1 + run.audits[0].of_result.payoff) / 2


@experiment()
def main(lab):
    """Party combat: how often the best counter wins

    How safe is the result of each method, on equal numbers of battles? A search with restarts looks for the
    strongest counter, with any weights, which is then scored in fresh battles. Half is the least
    possible, and a stronger counter than the one found may exist. The GA breeds weights up to 99, as published,
    and Nash memory up to a million.
    """
    for preset in PRESETS:
        make = partial(party.toolbox, party.Rules(preset))
        variants = {"GA": partial(make, series=100), "Nash memory": partial(make, algorithm="nash-memory")}
        results = lab.run(variants, preset, budget=BATTLES, measure_every=10_000)
        lab.compare(results, [Measure("Counter wins", counter_wins, -1)], "method", preset)
        lab.found(f"Worst seed of Nash memory, {preset}", f"{max(map(counter_wins, results['Nash memory'])):.3f}.")


if __name__ == "__main__":
    main()
