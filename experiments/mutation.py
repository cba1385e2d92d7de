from functools import partial

from evo_blotto.experiment import EXPLOITABILITY, PROGRESS, Measure, experiment, late
from evo_blotto.games import blotto
from evo_blotto.games.blotto.operators import MUTATIONS


@experiment()
def main(lab):
    """Mutation operators

    Does it matter how soldiers are moved? All else is as in the default run, and the last row has no
    mutation at all. `move-one` takes the smallest step, and `swap` only reorders the numbers that are there.

    Read the measures together. A champion does well against *uniform* (all allocations) by spreading
    its soldiers evenly, but a population is only hard to exploit while it is varied.
    The figures are means over the last quarter of each run.
    """
    variants = {name: partial(blotto.toolbox, mutation=name) for name in MUTATIONS}
    results = lab.run(variants | {"none": partial(blotto.toolbox, mutation_rate=0)})
    lab.say(results["none"][0].game.view.describe())
    lab.compare(results, [PROGRESS, *EXPLOITABILITY, Measure("Diversity", late("diversity"))], "mutation")
    lab.curves(results, "diversity", "Diversity")


if __name__ == "__main__":
    main()
