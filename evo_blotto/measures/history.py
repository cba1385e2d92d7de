"""Champion against champion: whether the champions go in circles, or forget what they could do."""

import math
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from evo_blotto.core import budget
from evo_blotto.core.game import Game, measuring_of, zero_sum_of
from evo_blotto.core.pieces import MEASURING
from evo_blotto.core.replies import Replies
from evo_blotto.core.run_log import RunLog
from evo_blotto.measures.measure import Data, Measure, MeasuredRun
from evo_blotto.measures.opponents import CHALLENGERS
from evo_blotto.numerics.arrays import Array
from evo_blotto.views.blocks import Block, Finding, Picture
from evo_blotto.views.charts import loss_to_gain, on_one_axes, whole_ticks
from evo_blotto.wording import counted, listing, percent

#: Payoffs that differ by less than this differ by rounding.
DUST = 1e-12
#: The table's share of the budget that is left. The tests of its wins may take twice that again.
SHARE = 0.15
#: Cycling and forgetting count once they concern this share of the earlier champions.
MUCH = 0.1
#: Where luck plays a part, a win in the table is put to the test of this many more matches.
RETRIED = 60


class Holder(NamedTuple):
    """The champion of one side in one generation."""

    side: int
    generation: int


class History(NamedTuple):
    generations: Array
    #: The first side's champion of each generation (rows) against the last side's (columns).
    payoffs: Array
    sides: int
    #: A smaller payoff counts as a tie, because it may be luck.
    noise: float

    @property
    def is_sample(self) -> bool:
        return len(self.generations) <= self.generations[-1]

    def setbacks(self, side: int) -> float:
        """Return the share of earlier opponents against which that side's last champion does badly.

        With one population that means losing.
        With two it means doing worse than the champion of their day.
        """
        payoffs = -self.payoffs.T if side else self.payoffs
        if len(payoffs) <= 1:
            return 0.0
        par = payoffs.diagonal() if self.sides == 2 else np.zeros(len(payoffs))
        does_badly = payoffs[-1] < par - self.noise - DUST
        return float(does_badly[:-1].mean())

    def forgotten(self, side: int) -> Array:
        """Return the early opponents that were once beaten, and beat the last champion."""
        payoffs = -self.payoffs.T if side else self.payoffs
        margin = self.noise + DUST
        was_beaten = (payoffs[:-1] > margin).any(axis=0)
        is_early = self.generations <= self.generations[-1] / 2
        return self.generations[(payoffs[-1] < -margin) & was_beaten & is_early]

    def cycle(self) -> list[Holder]:
        """Return champions of which each beats the one before it, and the first beats the last.

        It is a shortest cycle, and of those one with the latest champion. It starts with its
        earliest. The list is empty if there is no cycle.
        """
        holders = [
            Holder(side, generation)
            for generation in self.generations.tolist()
            for side in range(self.sides)
        ]
        beaten_by = self._beaten_by()
        # Only a champion with both a victor and a victim can be in a cycle.
        while (is_out := beaten_by.any(axis=0) != beaten_by.any(axis=1)).any():
            beaten_by[is_out] = False
            beaten_by[:, is_out] = False
        # walks[k] tells whether a chain of k defeats leads from one champion to another.
        walks = [np.eye(len(holders), dtype=bool), beaten_by]
        while not walks[-1].diagonal().any():
            if not walks[-1].any():
                return []
            walks.append(walks[-1].astype(np.float32) @ beaten_by > 0)
        latest = np.flatnonzero(walks[-1].diagonal())[-1]
        chain = [latest]
        for walk in walks[-2:0:-1]:
            chain.append((beaten_by[chain[-1]] & walk[:, latest]).argmax())
        start = int(np.argmin(chain))
        return [holders[place] for place in chain[start:] + chain[:start]]

    def _beaten_by(self) -> Array:
        """Tell whether champion i clearly loses to j. They go by generation, then by side."""
        count = len(self.generations) * self.sides
        first_side = slice(0, count, self.sides)
        last_side = slice(self.sides - 1, count, self.sides)
        margin = self.noise + DUST
        row_loses = self.payoffs < -margin
        row_wins = self.payoffs > margin
        beaten_by = np.zeros((count, count), bool)
        beaten_by[first_side, last_side] = row_loses
        beaten_by[last_side, first_side] |= row_wins.T
        return beaten_by


def history(measuring: Replies, log: RunLog) -> History:
    """Play a sample of a run's champions against each other."""
    generations = log.sample(measuring.history_size)
    first = log.champions_of(0, generations)
    last = log.champions_of(log.sides - 1, generations)
    payoffs = measuring.payoffs.table(0, first, [last])
    noise = measuring.payoffs.noise
    if log.sides == 1 and noise:  # Each pair has met twice.
        payoffs = (payoffs - payoffs.T) / 2
        noise /= 2**0.5
    return History(np.array(generations), payoffs, log.sides, noise)


if TYPE_CHECKING:
    from matplotlib.axes import Axes


def heat_map(run: MeasuredRun, history: History, cycle: list[Holder]) -> Picture:
    game = run.game
    if game.sides == 2:
        row_name = f"{game.view.side_name(0)}:\nits champion"
        column_name = f"{game.view.side_name(1)}:\nits champion"
    else:
        row_name = "champion"
        column_name = "opponent"

    def plot(axes: "Axes") -> None:
        axes.set(ylabel=f"{row_name}, by generation", xlabel=f"{column_name}, by generation")
        # Each cell is centred on its generation, so the image juts out by half a cell.
        last = history.generations[-1]
        cell = max(1, last) / max(1, len(history.generations) - 1)
        low = -cell / 2
        high = last + cell / 2
        most = 1 if zero_sum_of(game).is_bounded else float(np.abs(history.payoffs).max()) or 1
        extent = (low, high, low, high)
        # The aspect is free, since the layout pushes the labels of square axes off the figure.
        image = axes.imshow(
            history.payoffs, loss_to_gain(), aspect="auto", extent=extent, origin="lower"
        )
        image.set(clim=(-most, most), interpolation="nearest")
        whole_ticks(axes)
        axes.grid(False)
        axes.figure.colorbar(image, ax=axes, label="payoff for the row", ticks=[-most, 0, most])
        _ring_wins(axes, cycle)

    caption = "Light blue is a gain for the row, grey a tie, and dark red a loss."
    caption += _what_progress_looks_like(run)
    if history.noise:
        count = zero_sum_of(game).matches_per_payoff
        if game.sides == 1:  # Each pair has met twice.
            count *= 2
        caption += f" A cell is the mean of {counted(count, 'try', 'tries')}, "
        caption += f"so a payoff within ±{history.noise:.2g} is taken for luck."
    if cycle:
        caption += f" The rings mark a cycle: {cycle_in_words(game, cycle)}."
    if history.is_sample:
        caption += f" An even sample of {len(history.generations)} generations is shown."
    return on_one_axes("Champion against champion", caption, plot, (6.4, 5.2), 3.4)


def _ring_wins(axes: "Axes", cycle: list[Holder]) -> None:
    """Put a ring on the cell of each win in the cycle."""
    for place, winner in enumerate(cycle):
        loser = cycle[place - 1]  # The first beats the last.
        row = winner if winner.side == 0 else loser
        column = loser if winner.side == 0 else winner
        cell = (column.generation, row.generation)
        # Black on white stands out from every cell, in greyscale too.
        for colour, width in (("white", 5.5), ("black", 2.2)):
            axes.scatter(*cell, 110, "none", edgecolors=colour, lw=width, clip_on=False, zorder=3)


def _what_progress_looks_like(run: MeasuredRun) -> str:
    if run.has_mixture:
        return CHALLENGERS
    if run.trained_on:
        return (
            f" These champions were bred against {run.trained_on}, "
            "so a later one need not beat an earlier."
        )
    if run.has_own_evaluation:
        return ""
    if run.game.sides == 2:
        return (
            " Progress of the rows' side makes each column bluer upward, "
            "and of the other each row redder to the right."
        )
    return " Steady progress would be blue above the diagonal and red below it."


def cycle_in_words(game: Game, cycle: list[Holder]) -> str:
    """Return words such as "generation 5 beats 0, 9 beats 5, and yet 0 beats 9"."""
    if game.sides == 1:
        names = [str(holder.generation) for holder in cycle]
    else:
        names = [f"{holder.generation} ({game.view.side_name(holder.side)})" for holder in cycle]
    wins = [f"{winner} beats {loser}" for loser, winner in pairwise(names)]
    return f"generation {', '.join(wins)}, and yet {names[0]} beats {names[-1]}"


class ChampionAgainstChampion(Measure):
    name = "history"
    needs = (MEASURING,)
    if_left_out = "the search for cycles"

    def conclude(self, run: MeasuredRun) -> list[Data]:
        replies = measuring_of(run.game).within(SHARE)
        with budget.at_most(3 * SHARE * budget.left()):
            return self._found(run, history(replies, run))

    def _found(self, run: MeasuredRun, table: History) -> list[Data]:
        cycle = table.cycle()
        wins = [(winner, [cycle[place - 1]]) for place, winner in enumerate(cycle)]
        if not all(_holds(run, *win, 1) for win in wins):
            cycle = []
        found: list[Data] = []
        for side in range(run.sides):
            forgotten = table.forgotten(side).tolist()
            victors = [Holder(run.game.rival(side), generation) for generation in forgotten]
            if victors and not _holds(run, Holder(side, run.last.number), victors, -1):
                forgotten = []
            found.append(
                {
                    "sampled": len(table.generations),
                    "setbacks": table.setbacks(side),
                    "cycle": list(map(list, cycle)),
                    "forgotten": forgotten,
                }
            )
        distinct, places = np.unique(table.payoffs, return_inverse=True)
        rounded = np.vectorize(zero_sum_of(run.game).rounded)(distinct, 6)[places]
        found[0]["_table"] = [table.generations.tolist(), rounded.tolist(), table.noise]
        return found

    def findings(self, run: MeasuredRun, side: int) -> Data:
        if run.has_mixture or run.trained_on:  # Their champions aren't meant to beat earlier ones.
            return {}
        data = run.concluded(self.name)[side]
        return {
            "cycles": bool(data["cycle"]) and data["setbacks"] >= MUCH,
            "forgetting": len(data["forgotten"]) >= MUCH * data["sampled"],
        }

    def rows(self, run: MeasuredRun, side: int) -> list[Finding]:
        return self.details(run, side)[1:] if self.findings(run, side).get("cycles") else []

    def details(self, run: MeasuredRun, side: int) -> list[Finding]:
        if not run.last.number or not self.findings(run, side):
            return []
        data = run.concluded(self.name)[side]
        clearly = "clearly " if zero_sum_of(run.game).noise else ""
        if run.sides == 1:
            meaning = f"The share of earlier champions that {clearly}beat the last one"
        else:
            meaning = (
                f"The share of the other side's earlier champions that do {clearly}better "
                "against the last one than in their own day"
            )
        if data["sampled"] <= run.last.number:
            meaning += f", in an even sample of {data['sampled']:,} generations"
        generations = sorted({generation for _, generation in data["cycle"]})
        ring = listing(generations) if generations else "none found"
        return [
            Finding("Setbacks", percent(data["setbacks"]), meaning + "."),
            Finding("Cycle", ring, "Generations whose champions beat each other in a ring."),
        ]

    def notes(self, run: MeasuredRun, side: int) -> list[str]:
        found = self.findings(run, side)
        if found.get("cycles"):
            usual = "Against cycling, evolve a mixture with nash-memory or fictitious-play."
            return [run.game.view.advice() or usual]
        if found.get("forgetting"):
            return [
                "The last champion loses to early opponents that were once beaten. "
                "Against such forgetting, try the algorithm hall-of-fame."
            ]
        return []

    def shared_blocks(self, run: MeasuredRun) -> list[Block]:
        cycle = [Holder(*holder) for holder in run.concluded(self.name)[0]["cycle"]]
        return [heat_map(run, history_of(run), cycle)]


def history_of(run: MeasuredRun) -> History:
    generations, payoffs, noise = run.concluded(ChampionAgainstChampion.name)[0]["_table"]
    return History(np.array(generations), np.array(payoffs), run.sides, noise)


def _holds(run: MeasuredRun, holder: Holder, opponents: list[Holder], sign: int) -> bool:
    """Tell whether its mean payoff against those clearly has that sign in fresh matches."""
    zero_sum = zero_sum_of(run.game)
    if not zero_sum.noise:
        return True
    repeats = math.ceil(max(6, RETRIED / zero_sum.matches_per_payoff) / len(opponents))
    mine = run.champions_of(holder.side, [holder.generation])
    theirs = run.champions_of(opponents[0].side, [each.generation for each in opponents] * repeats)
    payoffs: Array = sign * zero_sum.table(holder.side, mine, [theirs], 1)[0]
    return bool(payoffs.mean() > 2.5 * payoffs.std(ddof=1) / math.sqrt(len(payoffs)))
