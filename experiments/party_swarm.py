from functools import partial

from evo_blotto.experiment import RESULT, Measure, experiment
from evo_blotto.games import party
from evo_blotto.games.party.rules import PRESETS


def against(name):
    return lambda run: run.audits[0].scores[name]


@experiment()
def main(lab):
    """Party combat: GA against particle swarm

    Which optimiser does more with the same battles? Both score each new strategy by 50 battles against
    `uniform`, and both stop after 125,000 battles, which is 100 steps of the swarm.

    The last champion then meets `uniform` in fresh battles, `attack-per-health`, which it never trained on,
    and the best counter that a search finds. Exploitability is therefore a lower bound.
    """
    measures = [
        Measure("Against uniform", against("uniform"), +1),
        Measure("Against attack-per-health", against("attack-per-health"), +1),
        RESULT._replace(better=0),
    ]
    for preset in PRESETS:
        make = partial(party.toolbox, party.Rules(preset), evaluation="baseline")
        variants = {"GA": make, "PSO": partial(make, algorithm="pso")}
        lab.compare(lab.run(variants, preset, budget=125_000, measure_every=1000), measures, "method", preset)


if __name__ == "__main__":
    main()
