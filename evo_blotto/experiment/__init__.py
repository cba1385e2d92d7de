"""Experiments: several toolboxes, each run over the same seeds, with the results written up."""

import inspect
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from evo_blotto.cli.options import given, options, overwrite_option, run_command
from evo_blotto.cli.terminal import note, say
from evo_blotto.experiment.lab import Lab, folder_name
from evo_blotto.measures.replies import exploitability
from evo_blotto.parallel.stopping import saved_on_sigterm
from evo_blotto.ratings.significance import Measurement, clearly_positive, interval
from evo_blotto.report.run.result import Run
from evo_blotto.report.study.figures import dots, draw_mean
from evo_blotto.report.study.scores import Metric, late, with_interval
from evo_blotto.report.study.write_up import WriteUp, check_place
from evo_blotto.runs.files import check_writable, locked
from evo_blotto.runs.plan import Plan
from evo_blotto.settings import InputError, refuse_unknown
from evo_blotto.views.blocks import Picture

__all__ = [
    "EXPLOITABILITY",
    "PROGRESS",
    "RESULT",
    "Lab",
    "Measurement",
    "Metric",
    "Picture",
    "clearly_positive",
    "dots",
    "draw_mean",
    "experiment",
    "exploitability",
    "interval",
    "late",
    "with_interval",
]

#: Scripts also know `Metric` by this name.
Measure = Metric
PLAN_OPTIONS = ("size", "generations", "threads", "workers")
SEEDS = click.IntRange(1, 10_000)
PROGRESS = Metric("Champion against uniform", late("vs_uniform"), +1)
EXPLOITABILITY = [
    Metric("Champion exploitability", late("exploitability"), -1),
    Metric("Population exploitability", late("population_exploitability"), -1),
]


def _exploitability_of_result(run: Run) -> Measurement | None:
    exploit = run.audits[0].of_result
    return Measurement(exploit.amount, is_lower_bound=not exploit.exact) if exploit else None


RESULT = Metric("Result exploitability", _exploitability_of_result, -1)


def experiment(
    *parameters: Callable[[Any], Any],
) -> Callable[[Callable[..., None]], Callable[..., WriteUp | None]]:
    """Make a main function from one that takes a Lab. Its docstring opens the write-up.

    In a script, main() reads the command line. In a notebook, or given the options as keywords,
    it reads none and returns the write-up.

    Args:
        *parameters: Further click options or arguments, whose values the function gets by name.
    """

    def decorate(body: Callable[..., None]) -> Callable[..., WriteUp | None]:
        def main(**keywords: Any) -> WriteUp | None:
            # A notebook's command line is its kernel's, and is not meant for us.
            is_a_script = hasattr(sys.modules["__main__"], "__file__")
            if is_a_script and not keywords:
                run_command(_command(body, parameters, is_typed=True))
                return None
            command = _command(body, parameters, is_typed=False)
            refuse_unknown(keywords, [str(each.name) for each in command.params])
            try:
                context = command.make_context(body.__name__, [], default_map=keywords)
            except click.UsageError as error:
                raise InputError(error.format_message()) from None
            return command.invoke(context)

        return main

    return decorate


def _command(
    body: Callable[..., None], parameters: Sequence[Callable[[Any], Any]], is_typed: bool
) -> click.Command:
    about = inspect.getdoc(body) or "An experiment"
    script = Path(inspect.getfile(body))
    if "__file__" in body.__globals__:
        name = script.stem
        maker = f" Made by `{script.name}`."
    else:  # A notebook's cell has no name that lasts.
        title = about.partition("\n")[0] if body.__doc__ else body.__name__
        name = folder_name(title)[:60] or "experiment"
        maker = ""

    @click.option("--seeds", default=20, show_default=True, type=SEEDS, help="Use seeds 1 to N.")
    @options(Plan, *PLAN_OPTIONS)
    @click.option("--out", type=click.Path(path_type=Path), default="output", show_default=True)
    @overwrite_option
    def command(out: Path, seeds: int, overwrite: bool, **values: Any) -> WriteUp:
        # A script's own option is not for the runs, though it be called --seed or --time-limit.
        plan = given(Plan, {name: values[name] for name in PLAN_OPTIONS})
        Plan.of(plan)  # Refuses a wrong value before any work starts.
        check_writable(out)
        check_place(out / name)
        if overwrite:
            plan["overwrite"] = True
        lab = Lab(name, about, out, seeds, plan, lists_runs=is_typed)
        own_values = {name: values[name] for name in values if name not in PLAN_OPTIONS}
        without = " without overwrite" if overwrite else ""
        advice = f"The runs are saved. To go on, run the experiment again{without}."
        try:
            with saved_on_sigterm(advice):
                body(lab, **own_values)
                lab.say("## Method", lab.method() + maker)
                write_up = lab.write_up()
                with locked(lab.runs, waits=True):  # Copies of the script write it in turn.
                    path = write_up.save()
        except KeyboardInterrupt:
            note(f"Stopped. {advice}")
            raise
        if not lab.is_borne_out:
            note("These runs don't bear out the script's answer, so the write-up leaves it out.")
        if is_typed:
            say(f"Report: {path}")
        return write_up

    for parameter in reversed(parameters):
        command = parameter(command)
    return click.command(help=about)(command)
