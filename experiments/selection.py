from functools import partial

from evo_blotto.engine import selection
from evo_blotto.experiment import EXPLOITABILITY, PROGRESS, Measure, experiment, late
from evo_blotto.games import blotto


def selecting_by(select, **keywords):
    toolbox = blotto.toolbox()
    toolbox.register("select", select, **keywords)
    return toolbox


VARIANTS = {
    "tournament": partial(selecting_by, selection.tournament, tournsize=3),
    "proportional": partial(selecting_by, selection.proportional),
    "rank": partial(selecting_by, selection.rank),
    "universal": partial(selecting_by, selection.universal),
    "truncation": partial(selecting_by, selection.truncation, share=0.5),
    "tournament of 10": partial(selecting_by, selection.tournament, tournsize=10),
}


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
    results = lab.run(VARIANTS)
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
