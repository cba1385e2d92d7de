from functools import partial

from evo_blotto.experiment import RESULT, Metric, experiment, late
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
    measures = [Metric("Against uniform", late("vs_uniform"), +1), RESULT, Metric("Diversity", late("diversity"))]
    _, exploitability, _ = lab.compare(results, measures, "gene rate")
    moderate = ["0.03", "0.1", "0.3"]
    lab.answer(
        "Some, but the exact share matters little. With 3% to 30% of the weights redrawn, the best counter earns "
        f"{min(map(exploitability.mean, moderate)):.2f} to {max(map(exploitability.mean, moderate)):.2f}. "
        f"It earns {exploitability.mean('0'):.2f} when none are, and {exploitability.mean('1'):.2f} when all are.",
        given=all(exploitability.below(rate, "0", "1") for rate in moderate)
        and max(map(exploitability.mean, moderate)) - min(map(exploitability.mean, moderate)) < 0.15,
    )
    lab.curves(results, "vs_uniform", "Champion against uniform")


if __name__ == "__main__":
    main()
