"""Running the variants of an experiment over their seeds."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import closing, nullcontext
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from evo_blotto import parallel
from evo_blotto.cli.terminal import note, progress
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.experiment.running import Job, Maker, finished_runs
from evo_blotto.report.study.figures import Axis
from evo_blotto.report.study.scores import Metric, Results, Scores, as_text
from evo_blotto.report.study.write_up import Study
from evo_blotto.runs.plan import ENDLESS, UNSAVED, Plan
from evo_blotto.settings import InputError
from evo_blotto.wording import counted

#: These settings of a grid go to `evolve`. All others go to the toolbox.
GRID_PLAN = ("size", "generations", "budget")
MOST_COMBINATIONS = 400


class Lab(Study):
    """A lab runs toolboxes, and writes them up. `experiment` hands one to your function.

    Args:
        name: The experiment's name. Run folders go to OUT/runs/NAME, and the write-up to OUT/NAME.
        about: The title, and from the second line on the introduction.
        out: The folder OUT.
        seeds: Every variant is run with the seeds from 1 to this one.
        plan: Keywords for `evolve` from the command line, which override those of the script.
        lists_runs: Whether progress is shown as a line for each run, and not as a bar.
    """

    def __init__(
        self,
        name: str,
        about: str,
        out: Path,
        seeds: int,
        plan: dict[str, Any],
        lists_runs: bool = True,
    ) -> None:
        title, _, introduction = about.partition("\n")
        super().__init__(out / name, title, introduction.strip())
        self.runs = out / "runs" / name
        self.seeds = seeds
        self.plan = plan
        self.lists_runs = lists_runs
        #: These describe the plans and games that were run. The dict is a set that keeps its order.
        self.plans: dict[str, None] = {}
        self.games: set[str] = set()

    def run(
        self,
        variants: dict[str, Maker],
        topic: str = "",
        executor: Executor | None = None,
        **plan: Any,
    ) -> Results:
        """Evolve every variant with every seed, and return the runs by label.

        Args:
            variants: By label, a function that makes a toolbox, such as
                `partial(blotto.toolbox, mutation="swap")`.
            topic: It keeps apart the folders of labels that are run more than once.
            executor: Any of `concurrent.futures`, such as Dask's, which then makes the runs.
            **plan: Keywords for `evolve`, unless the command line set them. Only seed 1 gets a
                report, unless `report` is among them.
        """
        planned = {label: (make, plan | self.plan) for label, make in variants.items()}
        return self._run(planned, topic, executor)

    def grid(
        self,
        make: Callable[..., Toolbox],
        settings: Mapping[str, Iterable[Any]],
        measures: Sequence[Metric],
        topic: str = "",
        executor: Executor | None = None,
        **plan: Any,
    ) -> list[Scores]:
        """Run and compare every combination of the settings' values. Two settings get heat maps.

        Args:
            make: It makes a toolbox, and is called with each combination as keywords.
            settings: The values to try, by name. `size`, `generations` and `budget` go to `evolve`.
            measures: What to compare. The scores of each are returned.
            topic: It heads the section, and keeps the folders apart from those of other grids.
            executor: As in `run`.
            **plan: Keywords for `evolve`, as in `run`.
        """
        values = {name: _values_of(name, given) for name, given in settings.items()}
        count = math.prod(map(len, values.values()))
        if not values or not measures or count > MOST_COMBINATIONS:
            limit = f"at most {MOST_COMBINATIONS} combinations"
            raise InputError(f"a grid needs settings, metrics, and {limit}")
        squares = {}
        planned: dict[str, tuple[Maker, dict[str, Any]]] = {}
        for combination in product(*values.values()):
            square = dict(zip(values, combination))
            label = ", ".join(f"{name} {_spelt(value)}" for name, value in square.items())
            own_plan = {name: square[name] for name in square if name in GRID_PLAN}
            keywords = {name: square[name] for name in square if name not in GRID_PLAN}
            make(**keywords)  # Refuses a wrong value before any work starts.
            squares[label] = square
            planned[label] = (partial(make, **keywords), plan | self.plan | own_plan)
        results = self._run(planned, topic, executor)

        for label, rows in self.run_table.rows_of(results, topic).items():
            for row in rows:
                row |= {name: _spelt(value) for name, value in squares[label].items()}
        if len(values) != 2:
            return self.compare(results, measures, "settings", topic)
        down, across = (Axis(name, list(map(_spelt, values[name]))) for name in values)
        return self.compare_on_grid(results, measures, down, across, topic)

    def _run(
        self,
        variants: dict[str, tuple[Maker, dict[str, Any]]],
        topic: str,
        executor: Executor | None,
    ) -> Results:
        """Each variant comes with its keywords for `evolve`."""
        if executor is not None and not isinstance(executor, Executor):
            raise InputError(
                "executor must be one of concurrent.futures, such as a Dask client's "
                f"get_executor(), and not a {type(executor).__name__}"
            )
        folders = _folder_names(list(variants), topic)
        seeds = range(1, self.seeds + 1)
        jobs = [(label, seed) for label in variants for seed in seeds]
        tasks = []
        for label, seed in jobs:
            make, plan = variants[label]
            if "budget" in plan:
                plan = {"generations": ENDLESS} | plan
            out = self.runs / folders[label] / f"seed-{seed}"
            # The workers take whole runs, so a run starts none of its own.
            tasks.append(Job(make, plan | {"seed": seed, "out": out, "workers": None}))
        _, first_plan = next(iter(variants.values()))
        how = Plan.of({name: first_plan.get(name) for name in UNSAVED})
        if executor and how.workers:
            raise InputError("workers would have no effect, since the executor makes the runs")

        runs = {}
        with (
            parallel.on_threads(how.threads),
            parallel.on_local_processes(how.workers),
            nullcontext(_listed) if self.lists_runs else progress(transient=True) as show,
            closing(finished_runs(tasks, executor)) as finished,
        ):
            for number, (run, worker) in finished:
                label, seed = jobs[number]
                runs[label, seed] = run
                text = f"{len(runs)}/{len(jobs)}: {folders[label]}, seed {seed}, on {worker}"
                show(len(runs), len(jobs), text)
        results = {label: [runs[label, seed] for seed in seeds] for label in variants}
        self._note_plans(results)
        self.note_repeats(results, topic)
        self.run_table.rows_of(results, topic)
        return results

    def _note_plans(self, results: Results) -> None:
        for label, runs in results.items():
            self.games.add(runs[0].game.view.describe())
            setup = runs[0].setup
            budget = setup["budget"] or 0
            least = min(run.row(-1)["played"] for run in runs)
            unit = runs[0].game.view.matches_word
            length = counted(setup["generations"], "generation")
            if least >= budget > 0:
                length = f"{budget:,} {unit}"
            self.plans[f"population {setup['size']:,} for {length}"] = None
            if least < budget:
                finding = f"{label} ran out of generations after {least:,} of {budget:,} {unit}."
                self.found("Unequal budgets", finding)

    def method(self) -> str:
        """Describe the game, the seeds and the plans, in Markdown."""
        game = f"{as_text(*self.games)} " if len(self.games) == 1 else ""
        text = f"Seeds 1 to {self.seeds}" if self.seeds > 1 else "Seed 1"
        if self.plans:
            text += ", " + ", or ".join(self.plans)
        if self.seeds > 1:
            text += ". ± is half the width of a 95% interval over seeds"
        return f"{game}{text}. [results.csv](results.csv) has a row for each run."


def _listed(done: float, total: float, text: str) -> None:
    note(text)


def _values_of(name: str, given: Any) -> list[Any]:
    values = [] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
    if not values or len(set(map(_spelt, values))) < len(values):
        raise InputError(f"the grid needs a list of different values for {name}, not {given!r}")
    return values


def _spelt(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.12g}"
    return str(getattr(value, "__name__", value))


def folder_name(label: str) -> str:
    return re.sub(r"[^\w.]+", "-", label.lower()).strip("-.")


def _folder_names(labels: list[str], topic: str) -> dict[str, str]:
    # Otherwise 1 and -1 would share a folder.
    spelt = {label: re.sub(r"(?<!\w)-(?=[0-9.])", " minus ", label) for label in labels}
    folders = {label: folder_name(f"{topic} {spelt[label]}") for label in labels}
    if labels and len(set(folders.values())) == len(labels):
        return folders
    raise InputError(f"variants need labels that differ in their letters or digits, not {labels}")
