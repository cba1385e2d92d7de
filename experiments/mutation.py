from functools import partial

from evo_blotto.engine.generational import generational
from evo_blotto.experiment import EXPLOITABILITY, PROGRESS, Measure, experiment, late
from evo_blotto.games import blotto


def mutating_by(mutation):
    toolbox = blotto.toolbox()
    toolbox.register("mutate", mutation)
    return toolbox


def without_mutation():
    toolbox = blotto.toolbox()
    toolbox.register("breed", generational, toolbox, mutation_rate=0)
    return toolbox


VARIANTS = {
    "move-one": partial(mutating_by, blotto.move_one),
    "move-many": partial(mutating_by, blotto.move_many),
    "resplit": partial(mutating_by, blotto.resplit),
    "swap": partial(mutating_by, blotto.swap),
    "resample": partial(mutating_by, blotto.resample),
    "none": without_mutation,
}


@experiment()
def main(lab):
    """Mutation operators

    Does it matter how soldiers are moved? All else is as in the default run, and the last row has no
    mutation at all. `move-one` takes the smallest step, and `swap` only reorders the numbers that are there.

    A champion is judged by its payoff against *uniform*, which is all allocations. *Exploitability* is what the
    best reply earns, against the champion or against the whole population played as a mixture.
    The figures are means over the last quarter of each run.
    """
    results = lab.run(VARIANTS)
    measures = [PROGRESS, *EXPLOITABILITY, Measure("Diversity", late("diversity"))]
    payoff, _, exploitability, diversity = lab.compare(results, measures, "mutation")
    bold = ["move-many", "resplit", "swap"]
    lab.answer(
        "Yes, and no operator is best at everything. `resample` breeds the champions that do best against `uniform` "
        f"({payoff.mean('resample'):.2f}, where the default `move-many` gets {payoff.mean('move-many'):.2f}), but "
        "`move-many`, `resplit` and `swap` keep the population more varied, and it is then harder to exploit "
        f"({exploitability.mean('move-many'):.2f} under `move-many`, against {exploitability.mean('resample'):.2f}).",
        given=payoff.above("resample")
        and diversity.below("resample", *bold)
        and exploitability.above("resample", *bold),
    )
    lab.curves(results, "diversity", "Diversity")


if __name__ == "__main__":
    main()
