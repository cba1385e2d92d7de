from functools import partial

from evo_blotto.experiment import EXPLOITABILITY, PROGRESS, Measure, experiment, late
from evo_blotto.games import blotto
from evo_blotto.games.blotto.operators import MUTATIONS


@experiment()
def main(lab):
    """Mutation operators

    Does it matter how soldiers are moved? All else is as in the default run, and the last row has no
    mutation at all. `move-one` takes the smallest step, and `swap` only reorders the numbers that are there.

    A champion is judged by its payoff against *uniform*, which is all allocations. *Exploitability* is what the
    best reply earns, against the champion or against the whole population played as a mixture.
    The figures are means over the last quarter of each run.
    """
    variants = {name: partial(blotto.toolbox, mutation=name) for name in MUTATIONS}
    results = lab.run(variants | {"none": partial(blotto.toolbox, mutation_rate=0)})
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
