"""Making a run: breeding and recording its generations until something ends it."""

import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

from deap import tools

from evo_blotto.core import memory
from evo_blotto.core.run_log import Generation
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.numerics.compiling import interruptible
from evo_blotto.runs import folder, replay
from evo_blotto.runs.files import Mark
from evo_blotto.runs.run import RecordedRun
from evo_blotto.settings import InputError


@dataclass
class Onlookers:
    """What a script has given to follow its run, and to end it."""

    #: Each is called with the run after every generation.
    watchers: list[Callable[[Any], None]]
    #: DEAP's HallOfFame for the first side, or one for each.
    halls: list[Any]
    until: Callable[[Any], Any] | None
    #: As time.monotonic gives it.
    deadline: float

    def want_to_stop(self, run: RecordedRun) -> bool:
        if run.last.number < 0:
            return False
        return time.monotonic() >= self.deadline or bool(self.until and self.until(run))

    def update_halls(self, run: RecordedRun, generation: Generation) -> None:
        for hall, population in zip(self.halls, generation.populations):
            hall.update(run.as_the_users(population))


def halls_of(halloffame: Any, sides: int) -> list[Any]:
    if halloffame is None:
        return []
    halls = halloffame if isinstance(halloffame, list | tuple) else [halloffame]
    if len(halls) > sides or not all(isinstance(hall, tools.HallOfFame) for hall in halls):
        raise InputError(
            "halloffame must be DEAP's HallOfFame or ParetoFront, or one for each side"
        )
    return list(halls)


def make(run: RecordedRun, toolbox: Toolbox, marks: list[Mark], onlookers: Onlookers) -> None:
    """Breed and record the generations that the run lacks, and save them if it has a folder."""
    # A folder holds neither the past populations that halls must see, nor a user's own state.
    if run.last.number >= 0 and (onlookers.halls or toolbox.has_foreign_state):
        for generation in replay.bred_again(run, toolbox):
            onlookers.update_halls(run, generation)

    generations = run.bred(toolbox, run.last)
    writing = folder.Writer(run, toolbox, marks) if run.out else nullcontext()
    with writing as writer, interruptible():
        while not run.finished:
            if onlookers.want_to_stop(run):
                run.setup["generations"] = run.last.number  # So it is a finished run like any.
                if writer:
                    writer.write_setup()
                break
            run.record(toolbox, _counted(run, next(generations)))
            if writer:
                writer.append()
            onlookers.update_halls(run, run.last)
            for watch in onlookers.watchers:
                watch(run)
    run.stats = None  # It may hold lambdas, which would keep the run from being pickled.


def _counted(run: RecordedRun, generation: Generation) -> Generation:
    if run.setup["budget"] and not memory.played(generation.memory):
        raise InputError(
            "budget counts matches, and this run's evaluate plays none that are counted. "
            "Give generations, time_limit or until"
        )
    return generation
