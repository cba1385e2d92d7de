from functools import partial

from evo_blotto.experiment import RESULT, Metric, dots, experiment
from evo_blotto.games import party
from evo_blotto.games.party.rules import PRESETS
from evo_blotto.wording import listing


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
        Metric("Against uniform", against("uniform"), +1),
        Metric("Against attack-per-health", against("attack-per-health"), +1),
        RESULT._replace(better=0),
    ]
    trained = {}
    untrained = {}
    for preset in PRESETS:
        make = partial(party.toolbox, party.Rules(preset), evaluation="baseline")
        variants = {"GA": make, "PSO": partial(make, algorithm="pso")}
        results = lab.run(variants, preset, budget=125_000, measure_every=1000)
        trained[preset], untrained[preset], _ = lab.compare(results, measures, "method", preset)

    ahead = [f"`{preset}`" for preset in PRESETS if trained[preset].above("GA")]
    swarm_leads = any(scores.above("PSO") for scores in [*trained.values(), *untrained.values()])
    lab.answer(
        f"The GA. It does clearly better against `uniform` with {listing(ahead or ['no party'])}, "
        "and with no party does the swarm do clearly better against either opponent.",
        given=bool(ahead) and not swarm_leads,
    )
    panels = {f"{preset}: against uniform ↑": scores for preset, scores in trained.items()}
    lab.figure(dots("Against uniform", panels), main=True)


if __name__ == "__main__":
    main()
