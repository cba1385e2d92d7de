from functools import partial

from evo_blotto.experiment import RESULT, Measure, experiment, late
from evo_blotto.games import party


@experiment()
def main(lab):
    """Party combat: mutation rate

    How many weights should a mutation redraw? Too few, and the GA is left with what it started with; too
    many, and children lose what their parents found. The GA scores by tournaments on the `mixed` preset.
    Exploitability is what the best counter found earns, and so a lower bound.
    """
    make = partial(party.toolbox, party.Rules("mixed"))
    variants = {f"{rate:g}": partial(make, gene_rate=rate) for rate in (0, 0.03, 0.1, 0.3, 1)}
    results = lab.run(variants, generations=500, measure_every=25)
    measures = [Measure("Against uniform", late("vs_uniform"), +1), RESULT, Measure("Diversity", late("diversity"))]
    lab.compare(results, measures, "gene rate")
    lab.curves(results, "vs_uniform", "Champion against uniform")


if __name__ == "__main__":
    main()
