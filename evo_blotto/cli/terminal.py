"""Results are printed to standard output, and progress to standard error."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from evo_blotto.core.game import Game
from evo_blotto.core.mixture import Mixture
from evo_blotto.report.showing import in_notebook, notebook_bar
from evo_blotto.wording import counted

MOST_PRINTED = 10


def printable(text: str) -> str:
    """Make the text's control characters harmless, so that it can't steer the terminal."""
    if text.isprintable():
        return text
    letters = []
    for letter in text:
        if letter.isprintable():
            letters.append(letter)
        elif letter.isspace():
            letters.append(" ")
        else:
            letters.append("?")
    return "".join(letters)


def say(*lines: str) -> None:
    for line in lines:
        print(printable(line))


def note(line: str) -> None:
    print(printable(line), file=sys.stderr, flush=True)


def print_json(result: dict[str, Any]) -> None:
    document = dict(result)
    for key, value in result.items():
        if isinstance(value, float):
            document[key] = value + 0.0  # Turns -0.0 into 0.0.
    print(json.dumps(document))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [[printable(str(cell)) for cell in row] for row in [columns, *rows]]
    widths = [max(map(len, column)) for column in zip(*cells)]
    cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        padded = [cell.ljust(width) for cell, width in zip(row, widths)]
        print("  ".join(padded).rstrip())


def print_mixture(game: Game, mixture: Mixture, side: int) -> None:
    count = len(mixture.genomes)
    heading = f"A mixture of {counted(count, 'strategy', 'strategies')}"
    if game.sides > 1:
        heading += f" for the {game.view.side_name(side)}"
    if game.shuffled:
        heading += ", played in a random order"
    if count > MOST_PRINTED:
        heading += f". The likeliest {MOST_PRINTED}"
    say("", f"{heading}:")
    rows = [
        [game.view.show(genome, side), f"{p:.4g}"]
        for genome, p in zip(mixture.genomes[:MOST_PRINTED].tolist(), mixture.probabilities)
    ]
    print_table([game.view.genome_word, "probability"], rows)


@contextmanager
def progress(transient: bool = False) -> Iterator[Callable[[float, float, str], None]]:
    """Yield show(done, total, text), which draws a bar, or else prints a line now and then."""
    if in_notebook():
        with notebook_bar(transient) as in_the_cell:
            yield in_the_cell
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    due = 0.0
    columns = BarColumn(24), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(
        *columns,
        console=console,
        disable=not console.is_terminal,
        transient=transient,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("starting", total=None)

        def show(done: float, total: float, text: str) -> None:
            nonlocal due
            if time.monotonic() >= due or done >= total:
                due = time.monotonic() + (0.05 if console.is_terminal else 5)
                bar.update(task, completed=done, total=total, description=printable(text))
                if not console.is_terminal:
                    note(text)

        yield show
