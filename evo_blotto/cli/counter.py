"""The counter command finds the best reply to a contest's field."""

import math
from typing import TYPE_CHECKING, Any

import click

from evo_blotto.cli.fields import contest_rules, read_fields, tell_if_slow, tell_left_out
from evo_blotto.cli.options import given, json_option, options
from evo_blotto.cli.rank import print_as_entries, show
from evo_blotto.cli.terminal import note, print_json, print_table, say
from evo_blotto.contest.field import Field, pooled
from evo_blotto.games import blotto
from evo_blotto.games.blotto.searches import Countering, Reading
from evo_blotto.wording import counted

if TYPE_CHECKING:
    from evo_blotto.contest.counter import Counter, NextRound


@click.command()
@click.argument("files", nargs=-1, required=True)
@contest_rules
@options(Reading)
@options(Countering)
@click.option(
    "--next-round",
    is_flag=True,
    help="Take FILES as rounds, oldest first, reply to them pooled, and backtest that.",
)
@json_option
def counter(files: tuple[str, ...], next_round: bool, as_json: bool, **values: Any) -> None:
    """Find the allocation that scores most against the Blotto entries in FILES, pooled.

    A file is CSV, TSV, JSON, a spreadsheet or plain text, or "example" for a generated field.
    """
    plan = Countering.of(given(Countering, values))
    rules, fields = read_fields(files, values)
    plan.check(rules)
    tell_if_slow(rules, math.inf)  # A search takes all that it can get.
    if next_round:
        document = _next_entry(rules, files, fields, plan, as_json)
    else:
        document = _best_reply(rules, fields, plan, as_json)
    if as_json:
        skipped = []
        for file, field in zip(files, fields):
            skipped += [{"file": file} | row._asdict() for row in field.skipped]
        print_json(document | {"rules": rules.asdict(), "skipped": skipped})
    tell_left_out(files, fields, values["keep"], as_json)


def _best_reply(
    rules: blotto.Rules, fields: list[Field], plan: Countering, as_json: bool
) -> dict[str, Any]:
    field = pooled(fields)
    if plan.time_limit:
        note(f"Searching, and trying to prove the result, for about {plan.time_limit:g} s at most.")
    else:
        note("Searching.")
    result = blotto.counter(rules, field, **plan.asdict())
    if not as_json:
        say(f"{rules} {plan.in_words(rules)}", "")
        _print_reply(rules, result, field, plan)
        _print_estimate(result, field, plan)
    return result.best._asdict() | {
        "proved": result.proved,
        "alternatives": [each._asdict() for each in result.alternatives],
        "estimate": result.estimate._asdict() if result.estimate else None,
    }


def _print_reply(rules: blotto.Rules, result: "Counter", field: Field, plan: Countering) -> None:
    say(f"Best reply: {show(result.best.allocation)}")
    if result.proved:
        # Only under a monotone rule is it sure that leaving soldiers at home doesn't help.
        whole = "whole soldiers" if plan.step == 1 else f"soldiers in steps of {plan.step}"
        that_uses_all = " that uses them all" if rules.scoring else ""
        beats = "has a higher mean" if plan.by_mean else "scores more"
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


def _print_estimate(result: "Counter", field: Field, plan: Countering) -> None:
    estimate = result.estimate
    if not estimate:
        return
    if plan.by_mean:
        fitted = f"has a mean score of {result.best.mean:.4g}"
        expected = f"{estimate.mean:.4g} (standard error {estimate.mean_error:.2g})"
    else:
        for_a_win = plan.war_points[0]
        fitted = f"takes {result.best.points / len(field.entries):.2f} points a war, of {for_a_win}"
        expected = f"{estimate.points_per_war:.2f} (standard error {estimate.error:.2f})"
    say(
        "",
        f"Against the field that it was fitted to, this reply {fitted}.",
        f"Cross-validation estimates {expected} against other entries of the same round.",
        "That is no forecast for a next round, whose entrants will have studied this one. "
        "With several rounds, --next-round shows how such replies have done.",
    )


def _next_entry(
    rules: blotto.Rules,
    files: tuple[str, ...],
    fields: list[Field],
    plan: Countering,
    as_json: bool,
) -> dict[str, Any]:
    note(f"Fitting, for about {plan.time_limit or Countering().time_limit:g} s at most.")
    result = blotto.next_round(rules, fields, **plan.asdict())
    if not as_json:
        say(f"{rules} {plan.in_words(rules)}", "")
        say(f"Entry for the next round: {show(result.allocation)}")
        past = "this round" if len(fields) == 1 else f"all {len(fields)} rounds pooled"
        say(f"It is the best reply that a search found to {past}.")
        if result.alternatives:
            say("Other good replies:", *(f"  {show(each)}" for each in result.alternatives))
        _print_backtests(result, files)
    backtests = []
    for test in result.backtests:
        about = {"round": test.round, "file": files[test.round - 1], "entries": test.entries}
        backtests.append(about | test.result._asdict() | {"top_share": test.top_share})
    return result._asdict() | {"backtests": backtests}


def _print_backtests(result: "NextRound", files: tuple[str, ...]) -> None:
    if not result.backtests:
        say(
            "",
            "One round allows no backtest, so nothing shows how well this entry will do.",
            "The next field will have studied this round, and may be ready for the reply to it.",
        )
        return
    say(
        "",
        "Backtest: how an entry would have placed that was fitted to the rounds before.",
    )
    rows = []
    for test in result.backtests:
        place = f"{test.result.place:,} of {test.entries:,}"
        entry = show(test.result.allocation)
        rows.append([test.round, files[test.round - 1], entry, place, _top(test.top_share)])
    print_table(["round", "file", "entry", "place", "top"], rows)
    say(
        "",
        "These are past results and no promise. Each round's entrants study the rounds before it.",
    )


def _top(share: float) -> str:
    """Round the share up, so that the entry really is within it."""
    return f"{math.ceil(round(1000 * share, 6)) / 10:g}%"
