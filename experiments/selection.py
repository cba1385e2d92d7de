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

    Strong selection makes the population chase whatever beats it now, which costs it the variety that
    protects a mixture. The figures are means over the last quarter of each run.
    """
    variants = {name: partial(blotto.toolbox, selection=name) for name in SELECTION.options}
    results = lab.run(variants | {"tournament of 10": partial(blotto.toolbox, tournament_size=10)})
    lab.say(results["rank"][0].game.view.describe())
    lab.compare(results, [PROGRESS, *EXPLOITABILITY, Measure("Diversity", late("diversity"))], "selection")
    lab.curves(results, "population_exploitability", "Population exploitability")


if __name__ == "__main__":
    main()
