from functools import partial

import numpy as np
from signature_stories import Facts, story

from evo_blotto.experiment import Metric, experiment, late
from evo_blotto.games import blotto
from evo_blotto.views.charts import line_style, on_one_axes, whole_ticks

VARIANTS = {
    "default": {},
    "small steps": {"mutation": "move-one"},
    "no mutation": {"mutation_rate": 0},
    "mild selection": {"selection": "universal"},
    "harsh selection": {"tournament_size": 10},
}
TRAITS = [
    Metric("Changes of champion", lambda run: len(Facts(run).changes)),
    Metric("Diversity", late("diversity")),
    Metric("Best fitness", late("best")),
    Metric("Population exploitability", late("population_exploitability")),
]


def furthest_three(traits):
    """The three rows whose closest pair is furthest apart, with each column in standard deviations."""
    scaled = traits / np.where(traits.std(axis=0), traits.std(axis=0), 1)
    apart = np.linalg.norm(scaled[:, None] - scaled, axis=2) - np.eye(len(traits))
    closest = [np.minimum(apart, np.minimum.outer(row, row)) for row in apart]
    first = int(np.argmax([table.max() for table in closest]))
    return sorted([first, *np.unravel_index(closest[first].argmax(), apart.shape)])


def against_the_past(runs):
    def plot(axes):
        axes.set(xlabel="generations between the two champions", ylabel="the later one's payoff")
        whole_ticks(axes, "x")
        for number, (name, run) in enumerate(runs.items()):
            facts = Facts(run)
            gaps = range(min(30, run.last.number) + 1)
            axes.plot(gaps, [facts.against_earlier(gap) for gap in gaps], label=name, **line_style(number))

    caption = (
        "How a champion does against an earlier one, on average over the run. "
        "Lasting progress would keep a line above 0."
    )
    return on_one_axes("Champions against their past", caption, plot)


def command_for(label, run):
    settings = VARIANTS[label] | {name: run.setup[name] for name in ("size", "generations", "seed")}
    return "evo-blotto evolve " + " ".join(f"--{name.replace('_', '-')} {value}" for name, value in settings.items())


@experiment()
def main(lab):
    """Three signature runs

    What do runs look like up close? From five set-ups and all their seeds, these are the three that
    differ most. Each run is a point with the four traits in the last table, each in standard deviations over all
    runs, and the three are those whose closest pair is furthest apart.
    All traits but the first are means over the last quarter of the run.
    """
    results = lab.run({label: partial(blotto.toolbox, **settings) for label, settings in VARIANTS.items()})
    everyone = [(label, run) for label in results for run in results[label]]
    traits = np.array([[trait.of(run) for trait in TRAITS] for _, run in everyone])

    chosen = {}
    stories = []
    for label, run in (everyone[row] for row in furthest_three(traits)):
        name = f"{label}, seed {run.setup['seed']}"
        chosen[name] = run
        told = story(label, run, results)
        stories.append(f"with {'the defaults' if label == 'default' else label}, {told.in_brief}")
        lab.say(f"## {name.capitalize()}: {told.title}", *told.paragraphs)
        lab.say(f"To repeat it: `{command_for(label, run)}`")
        pictures = run.pictures()
        for picture in (*run.game.view.pictures(run, 0), pictures["fitness"], pictures["diversity"]):
            lab.figure(picture, f"{name} {picture.title}")

    three = "; ".join(stories)
    lab.answer(f"{three[0].upper()}{three[1:]}.")
    lab.figure(against_the_past(chosen), main=True)
    lab.compare(results, TRAITS, "set-up", "all five set-ups")


if __name__ == "__main__":
    main()
