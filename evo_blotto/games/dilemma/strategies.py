"""Strategies go by name. Here are the built-in ones, lists of them, and how a machine is spelt."""

import os
import re
import reprlib
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from evo_blotto.games.dilemma.genome import (
    C,
    D,
    Machine,
    canonical_form,
    memory_one,
    minimised,
    opposite,
    states,
)
from evo_blotto.games.dilemma.machinefile import parse, read_machine, word
from evo_blotto.games.dilemma.textbook import TEXTBOOK
from evo_blotto.settings import InputError
from evo_blotto.text import read_text, small_enough

#: A built-in name, or a name with its machine. A run's setup holds this, and so needs no file.
Strategy = str | tuple[str, Machine]

MOST_STRATEGIES = 12
MEGABYTES = 1
#: The eight without chance. They are the opponents behind the logbook's `vs_built_in`.
BUILT_IN: dict[str, Machine] = {
    "cooperator": (0, C, 0, 0),
    "defector": (0, D, 0, 0),
    "tit-for-tat": (0, C, 0, 1, D, 0, 1),
    "grudger": (0, C, 0, 1, D, 1, 1),
    # Nowak and Sigmund, "A strategy of win-stay, lose-shift that outperforms tit-for-tat", 1993.
    "win-stay-lose-shift": memory_one([1, 0, 0, 1]),
    "tit-for-two-tats": (0, C, 0, 1, C, 0, 2, D, 0, 2),
    "suspicious-tit-for-tat": (1, C, 0, 1, D, 0, 1),
    "alternator": memory_one([0, 0, 1, 1]),
}
WITH_CHANCE: dict[str, Machine] = {
    "random": memory_one([1 / 2] * 4, first=1 / 2),
    # Nowak and Sigmund, "Tit for tat in heterogeneous populations", 1992.
    "generous-tit-for-tat": memory_one([1, 1 / 3, 1, 1 / 3]),
    # From Axelrod's first tournament, 1980.
    "joss": memory_one([0.9, 0, 0.9, 0]),
    # Stewart and Plotkin, "Extortion and cooperation in the Prisoner's Dilemma", 2012.
    "zd-extort-2": memory_one([8 / 9, 1 / 2, 1 / 3, 0]),
}
BY_NAME = BUILT_IN | WITH_CHANCE
#: A strategy's count goes in the logbook under its name, beside these.
COLUMNS = ("generation", "side", "best", "mean", "cooperation", "played", "genome", "diversity")


def built_in_name(machine: Sequence[Any], noise: float) -> str | None:
    """Return the name of the built-in strategy that plays just like it under that noise."""
    return _names(bool(noise)).get(canonical_form(machine, noise))


@cache
def _names(has_noise: bool) -> dict[Machine, str]:
    return {canonical_form(machine, has_noise): name for name, machine in BY_NAME.items()}


def show(machine: Sequence[Any], noise: float = 0) -> str:
    """Return the built-in strategy that it plays like, or its minimal form, as in 0:C→0/1 1:D→0/0.

    A move by chance is shown as the chance of cooperating, as in 1:30%C→0/1.

    Args:
        machine: The machine's genome.
        noise: The game's noise, under which fewer machines play alike.
    """
    if name := built_in_name(machine, noise):
        return name
    parts = []
    for number, state in enumerate(states(minimised(machine))):
        successors = state.successors if state.depends_on_own_move else state.successors[:2]
        parts.append(f"{number}:{_letter(state.move)}→{'/'.join(map(str, successors))}")
    return " ".join(parts)


def _letter(move: float) -> str:
    if move in (C, D):
        return "D" if move == D else "C"
    return f"{100 * opposite(move):.4g}%C"


def explain(machine: Sequence[Any], noise: float) -> str:
    """Say how to read what `show` gives for a bred machine, where that is not a name."""
    if built_in_name(machine, noise):
        return ""
    return (
        "It starts in state 0. "
        "Each state has its move, then the next state if the opponent cooperates / defects."
    )


def read_strategies(
    value: Any, setting: str = "strategies", most: int = MOST_STRATEGIES
) -> tuple[Strategy, ...]:
    """Read strategies from names and JSON files, in a list or with commas between.

    A list may also hold (name, machine) pairs.
    """
    entries = value.split(",") if isinstance(value, str) else value
    strategies = tuple(read_strategy(entry, setting) for entry in entries)
    names = [name_of(strategy) for strategy in strategies]
    if not 1 <= len(names) <= most:
        raise InputError(f"{setting} takes from 1 to {most:,} strategies, not {len(names):,}")
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{setting} has {name} twice")
    return strategies


def read_strategy(entry: Any, setting: str) -> Strategy:
    if isinstance(entry, str | os.PathLike):
        text = os.fspath(entry).strip()
        if word(text) in BY_NAME:
            return word(text)
        if word(text) in TEXTBOOK and not os.path.isfile(text):
            return read_strategy((text, TEXTBOOK[word(text)]), setting)
        if not os.path.isfile(text):
            raise InputError(
                f"{setting}: {reprlib.repr(text)} is no file, and none of {', '.join(BY_NAME)}"
            )
        name = word(Path(text).stem)
        content = read_text(small_enough(Path(text), MEGABYTES))
        machine = read_machine(parse(content, text), text)
    else:
        given, value = entry
        name = word(str(given))
        machine = read_machine(value, name)
    if name in BY_NAME and minimised(machine) == minimised(BY_NAME[name]):
        return name
    # The names in WITH_CHANCE are free, since a run folder may hold a user's own joss.
    is_taken = name in BUILT_IN or name in COLUMNS
    has_letter = re.search(r"[^\d-]", name)
    if is_taken or len(name) > 40 or not has_letter:
        raise InputError(
            f"a strategy of your own can't be called {reprlib.repr(name)}. "
            "It needs up to 40 characters with a letter among them, and not a built-in strategy's "
            "name or a logbook column's. A file's name is its strategy's"
        )
    return name, machine


def name_of(strategy: Strategy) -> str:
    return strategy if isinstance(strategy, str) else strategy[0]


def machine_of(strategy: Strategy) -> Machine:
    return BY_NAME[strategy] if isinstance(strategy, str) else strategy[1]
