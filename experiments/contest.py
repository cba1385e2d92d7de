from dataclasses import replace
from functools import partial

import click

from evo_blotto.experiment import Measure, dots, experiment
from evo_blotto.games import blotto
from evo_blotto.games.blotto.contest.field import pooled
from evo_blotto.games.blotto.contest.forecast import Model

POOLED = Model(recency=1, smoothing=0, hunters=0, copiers=0, repliers=0)
USUAL = Model()
MODELS = {
    "pooled": POOLED,
    "last round alone": POOLED._replace(recency=0),
    "recent rounds count double": POOLED._replace(recency=0.5),
    "pooled and smoothed": POOLED._replace(smoothing=USUAL.smoothing),
    "pooled, with copiers": POOLED._replace(copiers=USUAL.copiers),
    "pooled, with repliers": POOLED._replace(repliers=USUAL.repliers),
    "pooled, with hunters": POOLED._replace(hunters=USUAL.hunters),
    "--next-round": USUAL,
}
GA = "a GA against the pooled rounds"


def against(rules, entries):
    toolbox = blotto.toolbox(rules)
    toolbox.register("evaluate", blotto.against_field, toolbox, entries=entries)
    return toolbox


def read_rounds(files):
    if len(files) > 1:
        return [blotto.read_field(file) for file in files]
    field = blotto.read_field(files[0] if files else "example")  # Its halves stand in for two rounds.
    return [replace(field, entries=field.entries[half::2]) for half in (0, 1)]


def entries_by_round(rules, rounds, model, seed, time_limit):
    """What it sends to each round after the first, having seen only those before."""
    found = blotto.next_round(rules, rounds[:-1], model, seed=seed, time_limit=time_limit)
    sent = {test.round: test.result.allocation for test in found.backtests}
    return sent | {len(rounds): found.allocation}


def placed(lab, rules, field, entries, topic):
    """Each method's scores as a place and as points."""
    entrant = blotto.Entrant(rules, field)
    results = {label: [entrant.entered(entry) for entry in sent] for label, sent in entries.items()}
    count = len(field.entries)
    place = Measure("Place, as the top percent", lambda each: 100 * each.place / (count + 1), -1)
    points = Measure("Points a war", lambda each: each.points / count, +1)
    places, _ = lab.score(results, [place, points], topic)
    lab.say(f"## {topic.capitalize()}")
    rows = []
    for label, candidates in results.items():
        ranks = [each.place for each in candidates]
        typed = ",".join(map(str, candidates[0].allocation))
        rows.append([label, places.text(label), f"{min(ranks):,} to {max(ranks):,}", typed])
    lab.table(["method", "top percent", f"places of {count + 1:,}", "entry of seed 1"], rows)
    return places


@experiment(
    click.argument("files", nargs=-1),
    click.option("--weights", default="rising", show_default=True),
    click.option("--time-limit", default="600", help="Seconds for each method and seed. It seldom needs ten."),
    click.option("--source", default="", help="Where the files come from, for the write-up."),
)
def main(lab, files, weights, time_limit, source):
    """The next round of a contest

    What should you send to a contest's next round? Each method sees only the earlier rounds, and its answer is
    then added to the next one as one more entry. All but the GA give the best reply to a forecast of the next field.
    *Hunters* are entrants who make sure of beating the last winners, *copiers* adapt the leaders, and *repliers*
    work out a best reply. `--next-round` has all three, and smoothing.

    The seeds vary only the searches, so the intervals say nothing about other rounds. The forecast's shares were chosen
    by looking at the Riddler's first three rounds, so its places in those flatter it.
    """
    rounds = read_rounds(files)
    rules = blotto.Rules(rounds[0].soldiers, rounds[0].battles, weights=weights)
    seeds = range(1, lab.seeds + 1)
    sent = {
        label: [entries_by_round(rules, rounds, model, seed, time_limit) for seed in seeds]
        for label, model in MODELS.items()
    }
    places = {}
    for number in sent["pooled"][0]:
        topic = f"round {number}"
        entries = {label: [by_round[number] for by_round in by_seed] for label, by_seed in sent.items()}
        earlier = pooled(rounds[: number - 1]).typed()
        runs = lab.run({GA: partial(against, rules, earlier)}, topic, report=False, effort=0)[GA]
        entries[GA] = [run.champion for run in runs]
        places[topic] = placed(lab, rules, rounds[number - 1], entries, topic)
    lab.figure(dots("Place, as the top percent", places), main=True)

    first, *later = places.values()
    ours = [f"{each.mean('--next-round'):.1f}%" for each in places.values()]
    lab.answer(
        "An entry that is ready for those who set out to beat the last winners. The best reply to round 1 comes only "
        f"in the top {first.mean('pooled'):.0f}% of round 2, while `--next-round` comes in the top {ours[0]}, mostly "
        "thanks to its hunters.",
        given=first.above("pooled", "--next-round", "pooled, with hunters")
        and first.below("pooled, with hunters", "pooled, with copiers", "pooled, with repliers"),
    )
    if later:
        lab.answer(
            f"In round {len(rounds)} plain pooling does well too, with the top {later[-1].mean('pooled'):.1f}% "
            f"against {ours[-1]} for `--next-round`.",
            given=later[-1].mean("pooled") < 5,
        )
    lab.say("## The rounds", str(rules), *(field.note for field in rounds), *filter(None, [source]))


if __name__ == "__main__":
    main()
