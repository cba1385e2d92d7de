"""A run is made by breeding, recording and measuring its generations."""

import time
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.core import budget, memory, progress
from evo_blotto.core.game import Game, as_document
from evo_blotto.core.individual import Genome, encoding_of, fitness_of, has_individuals
from evo_blotto.core.pieces import Evaluation
from evo_blotto.core.run_log import NOTHING, Champion, Generation, Row
from evo_blotto.core.simulation import Tally
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine import loop
from evo_blotto.measures import allowance, registry
from evo_blotto.measures.measure import MeasuredRun
from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.compiling import interruptible
from evo_blotto.runs.kept import KeptPopulations
from evo_blotto.runs.plan import ENDLESS
from evo_blotto.runs.setup import Setup
from evo_blotto.runs.statistics import compiled_row
from evo_blotto.settings import InputError

#: A run that is continued breeds up to this many of its latest generations again.
REPLAYED = 4
#: Unless the user says how often to measure, every curve gets at least this many points.
LEAST_POINTS = 10

#: It is called with the run after each generation.
Callback = Callable[[Any], Any]


class Birth(NamedTuple):
    generation: int
    id: int
    parents: list[int]
    fitness: float


class RecordedRun(MeasuredRun):
    def __init__(
        self, game: Game, evaluation: Evaluation | None, setup: Setup, out: Path | None = None
    ) -> None:
        """`evaluation` is None where fitness comes from a function that no menu declares."""
        super().__init__(game, setup, registry.MEASURES)
        self.evaluation = evaluation
        self.out = out
        #: Every individual, oldest first, where the game keeps a lineage.
        self.births: list[Birth] = []
        self.kept = KeptPopulations()
        #: A generation shortly before the last, from which a replay can reach the last.
        self.earlier = NOTHING
        #: The generation from which on upgraded libraries have bred it differently, or 0.
        self.upgraded_at = 0
        #: For each side, the genomes that take the first places of generation 0.
        self.first_genomes: list[list[Genome]] = []
        #: The script's DEAP Statistics, while it runs.
        self.stats: Any = None
        #: The names of the conclusions that the folder holds.
        self.saved_conclusions: set[str] = set()

    @property
    def finished(self) -> bool:
        most = self.setup["budget"]
        if most and memory.played(self.last.memory) >= most:
            return True
        return self.last.number >= self.setup["generations"]

    def progress(self) -> tuple[int, int, str]:
        """Return the generations done, those due, and a line of text, for a progress bar."""
        done = self.last.number
        total = self.setup["generations"]
        best = self.row(-self.sides)["best"]  # The first side's.
        of_how_many = "" if total == ENDLESS else f" of {total:,}"
        text = f"generation {done:,}{of_how_many}, best fitness {best:g}"
        return done, done if self.finished else total, text

    def bred(self, toolbox: Toolbox, last: Generation = NOTHING) -> Iterator[Generation]:
        """Yield the generations that the toolbox breeds, from the run's start or after `last`."""
        size, seed = self.setup["size"], self.setup["seed"]
        return loop.generations(toolbox, size, seed, last, self.first_genomes)

    def make(
        self,
        toolbox: Toolbox,
        callbacks: Sequence[Callback],
        until: Callback | None,
        deadline: float,
    ) -> None:
        """Breed and record the generations that it lacks. `deadline` is as in time.monotonic."""
        generations = self.bred(toolbox, self.last)
        with interruptible():
            while not self.finished:
                has_begun = self.last.number >= 0
                if has_begun and (time.monotonic() >= deadline or (until and until(self))):
                    self.setup["generations"] = self.last.number  # So it is finished like any run.
                    break
                error = self._record(toolbox, self._next(generations))
                for callback in callbacks:
                    callback(self)
                if error:
                    raise error
        self._refuse_mostly_failed()
        self.stats = None  # It may hold lambdas, which would keep the run from being pickled.

    def _next(self, generations: Iterator[Generation]) -> Generation:
        """Breed a generation, and note in its memory what the simulator has counted."""
        simulator = self.simulator
        if simulator is None:
            return next(generations)
        number = self.last.number + 1
        usual = memory.played(self.last.memory) // max(1, number)
        progress.meter().start(f"generation {number:,}", usual)
        generation = next(generations)
        progress.meter().start("")
        for name, count in simulator.counts().items():
            generation.memory[name] = generation.memory.get(name, 0) + count
        if not number and self.game.script:
            with budget.at_most(allowance.along_the_way(self, self.game, generation)) as account:
                self.game.script.check_repeatable()
            generation.memory["measured"] = account.spent
        return generation

    def _refuse_mostly_failed(self) -> None:
        tally = Tally(memory.played(self.last.memory), self.failed)
        if self.simulator and self.simulator.first_error and tally.has_mostly_failed:
            raise tally.error(self.simulator.first_error)

    @property
    def failed(self) -> int:
        """So many of evolution's matches have failed, and were skipped."""
        return int(self.last.memory.get("failed", 0))

    def _record(self, toolbox: Toolbox, generation: Generation) -> Exception | None:
        """Log a generation. It is kept if its measures fail, and their error is returned."""
        if self.setup["budget"] and not memory.played(generation.memory):
            raise InputError(
                "budget counts matches, and this run's evaluate plays none that are counted. "
                "Give generations, time_limit or until"
            )
        if self.setup.get("keep_populations"):
            self.kept.add(generation, self.setup)
        records = [self.recorded(toolbox, population) for population in generation.populations]
        champions = [champion.strategy for _, champion in records]
        error = None
        try:
            measured = self._measured(generation, champions)
        except Exception as failure:
            if not generation.number and self.is_repeatable:  # The mended script can start anew.
                raise
            error, measured = failure, [{}] * self.sides
        for side, (own_columns, champion) in enumerate(records):
            row: Row = {"generation": generation.number}
            if self.sides > 1:
                row["side"] = side
            row |= own_columns
            row |= self.statistics(generation.populations[side])
            row["played"] = memory.played(generation.memory)
            if "failed" in generation.memory:
                row["failed"] = generation.memory["failed"]
            self.add_row(row | measured[side])
            self.add_champion(champion)
        self.births += [birth for birth, _ in self.newborn(generation)]

        if self.last.number % REPLAYED == 0:
            self.earlier = self.last
        self.last = generation
        self.conclusions = {}  # A `watch` may have asked for those of the generation before.
        self.saved_conclusions = set()
        return error

    def recorded(self, toolbox: Toolbox, population: Any) -> tuple[Row, Champion]:
        row, champion = toolbox.record(population)
        if self.columns and "diversity" not in self.columns:  # The first releases might log none.
            row.pop("diversity", None)
        return row, champion

    def _is_due(self, number: int, gap: int) -> bool:
        """The schedule doesn't depend on the run's length, so extending keeps the logbook."""
        if number % gap == 0:
            return True
        is_a_power_of_two = number.bit_count() == 1
        is_early = number < LEAST_POINTS or (is_a_power_of_two and number < 2 * gap)
        return self.setup.get("dense_start", False) and is_early

    def _measured(self, generation: Generation, champions: list[Genome]) -> list[Row]:
        gap = self.setup["measure_every"]
        if not self._is_due(generation.number, gap):
            return [{}] * self.sides
        if self.game.replies:
            gap *= self.game.replies.exploit_every
        effort = self.setup["effort"] if self._is_due(generation.number, gap) else 0
        if not self.simulator:
            return self.cells(generation, champions, effort)[0]
        with self.measuring():
            rows, spent = self.cells(generation, champions, effort)
        generation.memory["measured"] = generation.memory.get("measured", 0) + spent
        return rows

    def conclude(self) -> None:
        """Make all the last measurements, which are otherwise made when they are asked for."""
        for measure in self.fitting_measures:
            self.concluded(measure.name)
        self.closing_rows()

    def up_to_the_end(self, column: str, side: int = 0) -> tuple[Array, Array]:
        generations, values = self.series(column, side)
        stops_short = len(values) > 0 and generations[-1] < self.last.number
        if stops_short and column in self.closing_rows()[side]:
            generations = np.append(generations, self.last.number)
            values = np.append(values, self.closing_rows()[side][column])
        return generations, values

    def statistics(self, population: Any) -> Row:
        if self.stats is None:
            return {}
        return compiled_row(self.stats, self.setup["stats"], self.as_the_users(population))

    def as_the_users(self, population: Any) -> Any:
        if not has_individuals(population):
            return population
        return encoding_of(population).presented_population(population)

    def newborn(self, generation: Generation) -> list[tuple[Birth, Genome]]:
        if not self.game.view.keeps_lineage:
            return []
        born = []
        for each in chain.from_iterable(generation.populations):
            pedigree = each.pedigree
            if pedigree.age == 0:
                parents = list(pedigree.parents)
                birth = Birth(generation.number, pedigree.id, parents, fitness_of(each))
                born.append((birth, pedigree.encoding.genome(each)))
        return born

    def ancestry(self, id: int) -> list[Birth]:
        """Return that individual and all its ancestors, oldest first."""
        self.require("lineage.csv")
        wanted = {id}
        family = []
        for birth in reversed(self.births):
            if birth.id in wanted:
                wanted.update(birth.parents)
                family.append(birth)
        if not family:
            raise InputError(f"this run's lineage has no individual {id}")
        return family[::-1]

    def saved(self) -> dict[str, Any]:
        """Return each side's result as JSON."""
        results = [self.found(side) for side in range(self.sides)]
        return as_document(results[0].game, [result.mixture for result in results])
