from functools import partial

import numpy as np

from evo_blotto.experiment import experiment, late
from evo_blotto.games import blotto
from evo_blotto.report import plots
from evo_blotto.report.run_page import reigns
from evo_blotto.report.verdict import verdict

VARIANTS = {
    "default": {},
    "small steps": {"mutation": "move-one"},
    "no mutation": {"mutation_rate": 0},
    "mild selection": {"selection": "universal"},
    "harsh selection": {"tournament_size": 10},
}
TRAITS = {
    "changes of champion": lambda run: len(reigns(run, 0).rows) - 1,
    "diversity": late("diversity"),
    "best fitness": late("best"),
    "population exploitability": late("population_exploitability"),
}


def furthest_three(traits):
    """The three rows whose closest pair is furthest apart, with each column in standard deviations."""
    scaled = traits / np.where(traits.std(axis=0), traits.std(axis=0), 1)
    apart = np.linalg.norm(scaled[:, None] - scaled, axis=2) - np.eye(len(traits))
    closest = [np.minimum(apart, np.minimum.outer(row, row)) for row in apart]
    first = int(np.argmax([table.max() for table in closest]))
    return sorted([first, *np.unravel_index(closest[first].argmax(), apart.shape)])


@experiment()
def main(lab):
    """Three signature runs

    What do runs look like up close? From five set-ups and all their seeds, these are the three that
    differ most. Each run is a point with the four traits below, each in standard deviations over all
    runs, and the three are those whose closest pair is furthest apart.
    All traits but the first are means over the last quarter of the run.
    """
    results = lab.run({label: partial(blotto.toolbox, **settings) for label, settings in VARIANTS.items()})
    runs = {f"{label}, seed {run.setup['seed']}": run for label, runs in results.items() for run in runs}
    labels, traits = (
        list(runs),
        np.array([[trait(run) for trait in TRAITS.values()] for run in runs.values()]),
    )
    chosen = furthest_three(traits)
    lab.say(
        runs[labels[0]].game.view.describe(), "To repeat a run, give `evo-blotto evolve` its `--seed` and its option:"
    )
    options = [[f"--{name.replace('_', '-')} {value}" for name, value in each.items()] for each in VARIANTS.values()]
    lab.table(["set-up", "option"], zip(VARIANTS, map(" ".join, options)))
    for label in (labels[i] for i in chosen):
        run, table = runs[label], reigns(runs[label], 0)
        lab.found(label.capitalize(), ", ".join(f"{name} {trait(run):.3g}" for name, trait in TRAITS.items()) + ".")
        lab.say(f"## {label.capitalize()}", " ".join(verdict(run)))
        pictures = run.game.view.pictures(run, 0)
        for picture in (plots.fitness(run), *pictures, plots.diversity(run, 0)):
            lab.figure(picture, f"{label} {picture.title}")
        lab.say(f"{table.caption} The first and the last champions:")
        lab.table(
            table.columns,
            table.rows if len(table.rows) <= 12 else [*table.rows[:6], ["…"] * 3, *table.rows[-6:]],
        )


if __name__ == "__main__":
    main()
