from functools import partial

from evo_blotto.engine.selection import SELECTION
from evo_blotto.experiment import EXPLOITABILITY, PROGRESS, Measure, experiment, late
from evo_blotto.games import blotto


@experiment()
def main(lab):
    """Selection mechanisms

    How hard should the fittest be favoured? All else is as in the default run. Round-robin scores lie
    close together, so `proportional` and `universal` favour them only mildly; `rank`, `truncation` and
    `tournament` look at order alone. The last row is a tournament of 10 in place of 3.

    A champion is judged by its payoff against *uniform*, which is all allocations. *Exploitability* is what the
    best reply earns, against the champion or against the whole population played as a mixture.
    The figures are means over the last quarter of each run.
    """
    variants = {name: partial(blotto.toolbox, selection=name) for name in SELECTION.options}
    results = lab.run(variants | {"tournament of 10": partial(blotto.toolbox, tournament_size=10)})
    measures = [PROGRESS, *EXPLOITABILITY, Measure("Diversity", late("diversity"))]
    _, _, exploitability, diversity = lab.compare(results, measures, "selection")
    harshest = "tournament of 10"
    lab.answer(
        "Gently. Mild `universal` selection leaves the population that is hardest to exploit "
        f"({exploitability.mean('universal'):.2f}), and a tournament of 10 leaves the least varied one, "
        f"which is also the easiest to exploit ({exploitability.mean(harshest):.2f}).",
        given=exploitability.below("universal") and exploitability.above(harshest) and diversity.below(harshest),
    )
    lab.curves(results, "population_exploitability", "Population exploitability")


if __name__ == "__main__":
    main()
