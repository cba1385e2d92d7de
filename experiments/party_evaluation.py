from functools import partial

from evo_blotto.experiment import RESULT, Measure, experiment
from evo_blotto.games import party


@experiment()
def main(lab):
    """Party combat: baseline against tournament evaluation

    Is it better to train against one fixed opponent, or against each other? Both GAs play the same number
    of battles. The baseline is `uniform`, so only the last two measures are of opponents that neither met.
    Exploitability is what the best counter found earns, and so a lower bound.
    """
    measures = [
        Measure("Against uniform", lambda run: run.audits[0].scores["uniform"]),
        Measure("Against attack-per-health", lambda run: run.audits[0].scores["attack-per-health"], +1),
        RESULT,
    ]
    for preset in ("triplets", "mixed"):
        variants = {
            name: partial(party.toolbox, party.Rules(preset), evaluation=name) for name in ("baseline", "tournament")
        }
        results = lab.run(variants, preset, budget=1_200_000, measure_every=100)
        lab.compare(results, measures, "evaluation", preset)


if __name__ == "__main__":
    main()
