"""The picture of champion against champion."""

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from evo_blotto.core.game import Game, zero_sum_of
from evo_blotto.measures.cycles import History, Holder
from evo_blotto.measures.measure import MeasuredRun
from evo_blotto.measures.opponents import CHALLENGERS
from evo_blotto.views.blocks import Picture
from evo_blotto.views.charts import loss_to_gain, on_one_axes, whole_ticks
from evo_blotto.wording import counted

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
        axes.scatter(
            column.generation,
            row.generation,
            s=130,
            c="none",
            edgecolors="#E69F00",
            linewidths=2.5,
            clip_on=False,
            zorder=3,
        )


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
