from dataclasses import replace
from functools import partial

import click

from evo_blotto.contest.field import pooled
from evo_blotto.experiment import Metric, dots, experiment
from evo_blotto.games import blotto

POOLED = "all rounds pooled"
LAST = "the last round alone"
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


def reply_to(rules, rounds, seed, time_limit):
    return blotto.next_round(rules, [pooled(rounds)], seed=seed, time_limit=time_limit).allocation


def placed(lab, rules, field, entries, topic):
    """Each method's scores as a place and as points."""
    entrant = blotto.Entrant(rules, field)
    results = {label: [entrant.entered(entry) for entry in sent] for label, sent in entries.items()}
    count = len(field.entries)
    place = Metric("Place, as the top percent", lambda each: 100 * each.place / (count + 1), -1)
    points = Metric("Points a war", lambda each: each.points / count, +1)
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
    click.option("--time-limit", default="600", help="Seconds for each search. It seldom needs ten."),
    click.option("--source", default="", help="Where the files come from, for the write-up."),
)
def main(lab, files, weights, time_limit, source):
    """The next round of a contest

    How well does the best reply to a contest's earlier rounds do in the next one? Each method sees only the earlier
    rounds, and its answer is then added to the next one as one more entry. `counter --next-round` pools all rounds.

    These are past results and no promise. The seeds vary only the searches, so the intervals say nothing about other
    rounds. The GA has its default settings and tries far fewer allocations than the searches do, so it shows what
    `evolve --field` gives, and is no comparison on equal budgets.
    """
    rounds = read_rounds(files)
    rules = blotto.Rules(rounds[0].soldiers, rounds[0].battles, weights=weights)
    seeds = range(1, lab.seeds + 1)
    places = {}
    for seen in range(1, len(rounds)):
        topic = f"round {seen + 1}"
        entries = {POOLED: [reply_to(rules, rounds[:seen], seed, time_limit) for seed in seeds]}
        if seen > 1:
            entries[LAST] = [reply_to(rules, [rounds[seen - 1]], seed, time_limit) for seed in seeds]
        earlier = pooled(rounds[:seen]).typed()
        runs = lab.run({GA: partial(against, rules, earlier)}, topic, report=False, effort=0)[GA]
        entries[GA] = [run.champion for run in runs]
        places[topic] = placed(lab, rules, rounds[seen], entries, topic)
    lab.figure(dots("Place, as the top percent", places), main=True)

    first, *later = places.values()
    lab.answer(
        f"Poorly after a single round. The best reply to round 1 came only in the top {first.mean(POOLED):.0f}% of "
        "round 2, whose entrants had studied round 1 too.",
        given=first.mean(POOLED) > 20,
    )
    if later:
        lab.answer(
            f"The reply to {len(rounds) - 1} rounds pooled came in the top {later[-1].mean(POOLED):.1f}% of the next, "
            f"and the reply to the last of them alone in the top {later[-1].mean(LAST):.1f}%."
        )
    lab.say("## The rounds", str(rules), *(field.note for field in rounds), *filter(None, [source]))


if __name__ == "__main__":
    main()
