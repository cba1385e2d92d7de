from dataclasses import replace
from functools import partial

import click
import numpy as np

from evo_blotto.experiment import experiment
from evo_blotto.games import blotto
from evo_blotto.games.blotto.contest.counter import entered, search
from evo_blotto.games.blotto.contest.field import pooled
from evo_blotto.report.study import with_interval
from evo_blotto.views.blocks import Picture


def against(rules, entries):
    toolbox = blotto.toolbox(rules)
    toolbox.register("evaluate", blotto.against_field, toolbox, entries=entries)
    return toolbox


@experiment(
    click.argument("first", default="example"),
    click.argument("second", default="example"),
    click.option("--weights", default="rising", show_default=True),
    click.option("--source", default="", help="Where the files come from, for the write-up."),
)
def main(lab, first, second, weights, source):
    """Fit on one round, place in the next

    Does a strategy that is fitted to one round of a contest do well in the next? Each method sees the
    first round only, and its answer is then added to both rounds as one more entry. A war is worth up to
    2 points. Methods with chance in them run once a seed; the interval of the alternatives is over those four.
    """
    fields = [blotto.read_field(first), blotto.read_field(second)]
    if first == second:  # One file stands in for two rounds, as its two halves.
        fields = [replace(fields[0], entries=fields[0].entries[half::2]) for half in (0, 1)]
    old, both = fields[0], pooled(fields)
    rules, seeds = blotto.Rules(both.soldiers, both.battles, weights=weights), range(1, lab.seeds + 1)
    troops, scale = old.scaled
    fitted = blotto.counter(rules, old)
    samples = [np.random.default_rng(seed).permutation(troops)[:30] for seed in seeds]
    evolved = lab.run({"GA": partial(against, rules, old.typed())})["GA"]
    answers = {
        "best reply": [fitted.best.allocation],
        "its alternatives": [each.allocation for each in fitted.alternatives],
        "GA against the field": [run.champion for run in evolved],
        "best reply to 30 of the entries": [search(rules, sample, scale, 0, restarts=16)[0] for sample in samples],
    }
    results = {
        label: [[entered(rules, field, np.array(answer)) for answer in found] for field in fields]
        for label, found in answers.items()
        if found
    }
    sizes, estimate = [len(field.entries) for field in fields], fitted.estimate
    before, after = (each[0] for each in results["best reply"])
    lab.found(
        "The best reply to the first round",
        f"{','.join(map(str, before.allocation))} takes place {before.place:,} of {sizes[0] + 1:,} there, "
        f"and place {after.place:,} of {sizes[1] + 1:,} in the next.",
    )
    lab.found(
        "Its points a war",
        f"{before.points / sizes[0]:.2f} as fitted, {estimate.points_per_war:.2f} as cross-validated, "
        f"and {after.points / sizes[1]:.2f} in the next round.",
    )
    lab.say("Cross-validation corrects for fitting to luck. It can't foresee that entrants change their ways.")
    lab.say("## Results", str(rules), *(field.note for field in fields), *filter(None, [source]))
    points = {
        label: [np.array([each.points for each in part]) / size for part, size in zip(parts, sizes)]
        for label, parts in results.items()
    }
    places = {
        label: [f"{np.median([each.place for each in part]):g}" for part in parts] for label, parts in results.items()
    }
    lab.table(
        ["method", "points a war, first", "points a war, next", "median place, first", "median place, next"],
        [[label, *map(with_interval, points[label]), *places[label]] for label in results],
    )

    def draw(figure):
        axes = figure.add_subplot(xlabel="points a war in the first round", ylabel="points a war in the next")
        for (label, pair), marker in zip(points.items(), "*so^"):
            axes.plot(*pair, marker, label=label, markersize=14 if marker == "*" else 6, alpha=0.8)
        figure.legend(loc="outside upper center", ncols=2)

    lab.figure(Picture("Fit against result", "Each mark is one answer.", draw, (7, 4.5)))


if __name__ == "__main__":
    main()
