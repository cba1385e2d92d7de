"""The counter command."""

from typing import TYPE_CHECKING, Any

import click

from evo_blotto.cli.entrant import print_as_entries, show
from evo_blotto.cli.fields import contest_rules, read_fields, tell_if_slow, tell_left_out
from evo_blotto.cli.options import given, json_option, options
from evo_blotto.cli.terminal import note, print_json, say
from evo_blotto.games import blotto
from evo_blotto.games.blotto.searches import Countering, Reading
from evo_blotto.wording import counted

if TYPE_CHECKING:
    from evo_blotto.games.blotto.contest.counter import Counter
    from evo_blotto.games.blotto.contest.field import Field


@click.command()
@click.argument("files", nargs=-1, required=True)
@contest_rules
@options(Reading)
@options(Countering)
@json_option
def counter(files: tuple[str, ...], as_json: bool, **values: Any) -> None:
    """Find the allocation that scores most against the Blotto entries in FILES, pooled.

    A file is CSV, TSV, JSON, a spreadsheet or plain text, or "example" for a generated field.
    """
    plan = Countering.of(given(Countering, values))
    rules, fields = read_fields(files, values)
    tell_if_slow(rules)
    document = _best_reply(rules, fields, plan, as_json)
    if as_json:
        skipped = []
        for file, field in zip(files, fields):
            skipped += [{"file": file} | row._asdict() for row in field.skipped]
        print_json(document | {"rules": rules.asdict(), "skipped": skipped})
    tell_left_out(files, fields, as_json)


def _best_reply(
    rules: blotto.Rules, fields: list["Field"], plan: Countering, as_json: bool
) -> dict[str, Any]:
    from evo_blotto.games.blotto.contest.field import pooled

    field = pooled(fields)
    if plan.time_limit:
        note(f"Searching, and trying to prove the result, for about {plan.time_limit:g} s at most.")
    else:
        note("Searching.")
    result = blotto.counter(rules, field, **plan.asdict())
    if not as_json:
        say(str(rules), "")
        _print_reply(rules, result, field, plan)
        _print_estimate(result, field, plan)
    return result.best._asdict() | {
        "proved": result.proved,
        "alternatives": [each._asdict() for each in result.alternatives],
        "estimate": result.estimate._asdict() if result.estimate else None,
    }


def _print_reply(rules: blotto.Rules, result: "Counter", field: "Field", plan: Countering) -> None:
    say(f"Best reply: {show(result.best.allocation)}")
    if result.proved:
        # Only under a monotone rule is it sure that leaving soldiers at home doesn't help.
        whole = "whole soldiers" if plan.step == 1 else f"soldiers in steps of {plan.step}"
        that_uses_all = " that uses them all" if rules.scoring else ""
        beats = "has a higher mean" if plan.rank_by == "mean" else "scores more"
        say(f"Proved: no allocation of {whole}{that_uses_all} {beats}.", "")
    else:
        say("Not proved: a better one may exist.", "")
    print_as_entries([result.best, *result.alternatives], len(field.entries))

    split = sum(any(troops % 1 for troops in entry.troops) for entry in field.entries)
    if plan.step == 1 and 10 * split > len(field.entries):
        say(
            "",
            f"Soldiers are split in {counted(split, 'entry', 'entries')}, "
            "and the reply doesn't split them. For finer replies, give --step 0.1.",
        )


def _print_estimate(result: "Counter", field: "Field", plan: Countering) -> None:
    estimate = result.estimate
    if not estimate:
        return
    if plan.rank_by == "mean":
        fitted = f"has a mean score of {result.best.mean:.4g}"
        expected = f"{estimate.mean:.4g} (standard error {estimate.mean_error:.2g})"
    else:
        fitted = f"takes {result.best.points / len(field.entries):.2f} points a war, of 2"
        expected = f"{estimate.points_per_war:.2f} (standard error {estimate.error:.2f})"
    say(
        "",
        f"Against the field that it was fitted to, this reply {fitted}.",
        f"Cross-validation estimates {expected} against other entries of the same round.",
        "That is no forecast for a next round, whose entrants will have studied this one. "
        "For that, give --next-round.",
    )
