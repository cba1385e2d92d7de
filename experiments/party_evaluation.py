from functools import partial

from evo_blotto.experiment import RESULT, Metric, dots, experiment
from evo_blotto.games import party


@experiment()
def main(lab):
    """Party combat: baseline against tournament evaluation

    Is it better to train against one fixed opponent, or against each other? Both GAs play the same number
    of battles. The baseline is `uniform`, so only the last two measures are of opponents that neither met.
    Exploitability is what the best counter found earns, and so a lower bound.
    """
    measures = [
        Metric("Against uniform", lambda run: run.audits[0].scores["uniform"]),
        Metric("Against attack-per-health", lambda run: run.audits[0].scores["attack-per-health"], +1),
        RESULT,
    ]
    exploitability = {}
    for preset in ("triplets", "mixed"):
        variants = {
            name: partial(party.toolbox, party.Rules(preset), evaluation=name) for name in ("baseline", "tournament")
        }
        results = lab.run(variants, preset, budget=1_200_000, measure_every=100)
        *_, exploitability[preset] = lab.compare(results, measures, "evaluation", preset)

    mixed, triplets = exploitability["mixed"], exploitability["triplets"]
    lab.answer(
        "Against each other, where it makes a difference. With the `mixed` party, the best counter earns "
        f"{mixed.mean('baseline'):.2f} against a champion bred on one opponent, and only "
        f"{mixed.mean('tournament'):.2f} against one bred in tournaments. With `triplets` both are easy to counter, "
        "and neither is clearly ahead.",
        given=mixed.below("tournament")
        and not triplets.apart("baseline", "tournament")
        and min(triplets.mean("baseline"), triplets.mean("tournament")) > 0.5,
    )
    panels = {f"{preset}: exploitability ↓": scores for preset, scores in exploitability.items()}
    lab.figure(dots("Exploitability", panels), main=True)


if __name__ == "__main__":
    main()
