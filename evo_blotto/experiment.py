"""Experiments: several toolboxes, each run over the same seeds, with the results written up."""

import inspect
import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import click

from evo_blotto import parallel
from evo_blotto.api import evolve
from evo_blotto.cli.options import given, options, overwrite_option, run_command
from evo_blotto.cli.terminal import note, say
from evo_blotto.core.run_log import Row
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.parallel.pool import worker_name
from evo_blotto.report.study import Measure, Results, Study, late
from evo_blotto.runs.files import check_writable
from evo_blotto.runs.plan import Plan
from evo_blotto.runs.run import Run
from evo_blotto.settings import InputError, Settings, setting, whole
from evo_blotto.wording import counted

__all__ = ["EXPLOITABILITY", "PROGRESS", "RESULT", "Lab", "Measure", "experiment", "late"]

Maker = Callable[[], Toolbox]

PLAN_OPTIONS = ("size", "generations", "threads")
INTERVALS = (
    "± is half the width of a 95% interval over seeds. "
    "“Clearly” is a paired t-test at 5%, corrected for the number of pairs."
)
PROGRESS = Measure("Champion against uniform", late("vs_uniform"), +1)
EXPLOITABILITY = [
    Measure("Champion exploitability", late("exploitability"), -1),
    Measure("Population exploitability", late("population_exploitability"), -1),
]


def _exploitability_of_result(run: Run) -> float:
    exploit = run.audits[0].of_result
    return exploit.amount if exploit else math.nan


RESULT = Measure("Result exploitability", _exploitability_of_result, -1)


@dataclass(frozen=True)
class Seeds(Settings):
    seeds: int = setting(20, "Run every variant with seeds 1 to N.", whole(1, 10_000))


class Lab(Study):
    """A study that can also run toolboxes.

    Run folders go to OUT/runs/NAME, and the write-up to OUT/NAME.
    """

    def __init__(self, name: str, about: str, out: Path, seeds: int, plan: dict[str, Any]) -> None:
        title, _, introduction = about.partition("\n")
        super().__init__(out / name, title, introduction.strip())
        self.runs = out / "runs" / name
        self.seeds = seeds
        self.plan = plan
        #: Each plan that was run, in words. A dict serves as a set that keeps its order.
        self.plans: dict[str, None] = {}

    def run(self, variants: dict[str, Maker], topic: str = "", **plan: Any) -> Results:
        """Evolve every variant with every seed.

        A variant is a function that makes a toolbox: partial(blotto.toolbox, mutation="swap").
        Keywords go to `evolve`, unless the command line set them. Only seed 1 gets a report.
        `topic` keeps apart the folders of variants that are run more than once.
        """
        folders = {label: _folder_name(f"{topic} {label}") for label in variants}
        if len(set(folders.values())) < len(variants):
            raise InputError(
                f"variants need labels that differ in their letters or digits, not {list(variants)}"
            )
        if "budget" in plan:
            plan = {"generations": 10**7} | plan
        jobs = [(label, seed) for label in variants for seed in range(1, self.seeds + 1)]
        tasks = []
        for label, seed in jobs:
            out = self.runs / folders[label] / f"seed-{seed}"
            keywords = plan | self.plan | {"seed": seed, "out": out}
            tasks.append((variants[label], keywords))

        results: Results = {label: [] for label in variants}
        one_of_each = tasks[:: self.seeds]
        threads = Plan.of({"threads": self.plan.get("threads")}).threads
        with parallel.on_local_processes(threads):
            finished = parallel.spread_runs(
                _one_run, tasks, lambda: _width(*tasks[0]), partial(_first_rows, one_of_each)
            )
            for done, (job, outcome) in enumerate(zip(jobs, finished), 1):
                label, seed = job
                run, worker = outcome
                note(f"{done}/{len(jobs)}: {folders[label]}, seed {seed}, on {worker}")
                results[label].append(run)
        self._note_plans(results)
        return results

    def _note_plans(self, results: Results) -> None:
        for label, runs in results.items():
            setup = runs[0].setup
            budget = setup["budget"]
            least = min(run.row(-1)["played"] for run in runs)
            unit = runs[0].game.view.matches_word
            if budget and least >= budget:
                length = f"{budget:,} {unit}"
            else:
                length = counted(setup["generations"], "generation")
            self.plans[f"population {setup['size']:,} for {length}"] = None
            if budget and least < budget:
                self.found(
                    "Unequal budgets",
                    f"{label} ran out of generations after {least:,} of {budget:,} {unit}.",
                )


def _folder_name(label: str) -> str:
    return re.sub(r"[^\w.]+", "-", label.lower()).strip("-.")


def _method_in_words(lab: Lab) -> str:
    text = f"Seeds 1 to {lab.seeds}" if lab.seeds > 1 else "Seed 1"
    if lab.plans:
        text += ", " + ", or ".join(lab.plans)
    text += "."
    if lab.seeds > 1:
        text += f" {INTERVALS}"
    return text


def experiment(
    *parameters: Callable[[Any], Any],
) -> Callable[[Callable[..., None]], Callable[[], None]]:
    """Make a script's main function from one that takes a Lab. Its docstring opens the write-up.

    `parameters` are further click options or arguments, whose values the function gets by name.
    """

    def decorate(body: Callable[..., None]) -> Callable[[], None]:
        about = inspect.getdoc(body) or "An experiment"
        script = Path(inspect.getfile(body))

        @options(Seeds)
        @options(Plan, *PLAN_OPTIONS)
        @click.option("--out", type=click.Path(path_type=Path), default="output", show_default=True)
        @overwrite_option
        def command(out: Path, seeds: str | None, overwrite: bool, **values: Any) -> None:
            plan = given(Plan, values)
            Plan.of(plan)  # Refuses a wrong value before any work starts.
            check_writable(out)
            if overwrite:
                plan["overwrite"] = True
            seed_count = Seeds.of({"seeds": seeds}).seeds
            lab = Lab(script.stem, about, out, seed_count, plan)
            own_values = {name: values[name] for name in values if name not in PLAN_OPTIONS}
            try:
                body(lab, **own_values)
            except KeyboardInterrupt:
                note("Stopped and saved. To go on, run the script again.")
                raise
            lab.say("## Method", f"{_method_in_words(lab)} Made by `{script.name}`.")
            say(f"Report: {lab.write()}")

        for parameter in reversed(parameters):
            command = parameter(command)
        return lambda: run_command(click.command(help=about)(command))

    return decorate


def _one_run(task: tuple[Maker, dict[str, Any]]) -> tuple[Run, str]:
    make, plan = task
    keywords = {"report": plan["seed"] == 1} | plan
    run = evolve(make(), **keywords)
    _ = run.audits  # Worked out here, so that the workers share this cost too.
    return run, worker_name()


def _first_rows(tasks: list[tuple[Maker, dict[str, Any]]]) -> list[list[Row]]:
    """How these runs begin. A process that gives other rows lacks something that the script set."""
    logbooks = []
    for make, plan in tasks:
        short: dict[str, Any] = {
            "generations": 2,
            "effort": 0,
            "out": None,
            "overwrite": False,
            "watch": None,
        }
        short["halloffame"] = None
        logbooks.append(list(evolve(make(), **plan | short).logbook))
    return logbooks


def _width(make: Maker, plan: dict[str, Any]) -> int:
    """The most tasks that a run hands out at once, found by playing its first generation."""
    toolbox = make()
    counts = [1]

    def counting(function: Callable[[Any], Any], tasks: Iterable[Any]) -> Iterator[Any]:
        tasks = list(tasks)
        counts.append(len(tasks))
        return parallel.spread(function, tasks)

    toolbox.register("map", counting)
    evolve(toolbox, plan.get("size"), 0, effort=0)
    return max(counts)
