"""Machines can be bred against a field of given strategies, and tested on held-out ones."""

import json
import os
import random
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from evo_blotto.games.dilemma.genome import (
    Machine,
    State,
    canonical_form,
    genome_of,
    minimised,
    opposite,
    start_of,
    states,
)
from evo_blotto.games.dilemma.strategies import BY_NAME, machine_of, name_of, read_strategies
from evo_blotto.games.dilemma.textbook import TEXTBOOK
from evo_blotto.settings import InputError, Kind

MOST_IN_FIELD = 1000
#: The word for all the strategies in TEXTBOOK.
WHOLE_TEXTBOOK = "textbook"


@dataclass(frozen=True)
class Field:
    opponents: dict[str, Machine]
    held_out: dict[str, Machine]
    #: How many relatives of each opponent are met beside it.
    relatives: int

    @classmethod
    def of(cls, against: Any, held_out: Any, relatives: int) -> "Field":
        """Without `held_out`, the built-in strategies that are not in the field are held out."""
        opponents = _machines(against)
        test_set = BY_NAME if held_out is None else _machines(held_out)
        met = playing_like(test_set, opponents)
        if met and held_out is not None:
            raise InputError(
                f"held_out has {met[0]}, and a strategy in the field plays just like it. "
                "Leave it out of one of the two"
            )
        return cls(
            opponents, {name: test_set[name] for name in test_set if name not in met}, relatives
        )

    @cached_property
    def everyone(self) -> list[Machine]:
        """Return the opponents and their relatives, which are the same in every run.

        Where a relative would play like a strategy that judges the run, its original stands in.
        """
        test_set = {
            canonical_form(each, 0) for each in [*self.held_out.values(), *BY_NAME.values()]
        }
        rng = random.Random(0)
        met = list(self.opponents.values())
        for machine in self.opponents.values():
            for _ in range(self.relatives):
                relative = minimised(_relative(machine, rng))
                met.append(machine if canonical_form(relative, 0) in test_set else relative)
        return met


def _relative(machine: Machine, rng: random.Random) -> Machine:
    """Return the machine with one move reversed, or its start or one next state drawn anew."""
    rows = states(machine)
    # Only `random` gives the same numbers in every version of Python.
    gene = int(rng.random() * (3 * len(rows) + 1))
    any_state = int(rng.random() * len(rows))
    place, column = divmod(gene, 3)
    if place == len(rows):
        return genome_of(any_state, rows)
    move, successors = rows[place]
    if column == 2:
        rows[place] = State(opposite(move), successors)
    else:  # The column is the opponent's move.
        after = [
            any_state if outcome % 2 == column else successors[outcome] for outcome in range(4)
        ]
        rows[place] = State(move, tuple(after))
    return genome_of(start_of(machine), rows)


def playing_like(machines: dict[str, Machine], others: dict[str, Machine]) -> list[str]:
    """Return the names of those `machines` that play like one of `others` without noise."""
    ways = {canonical_form(machine, 0) for machine in others.values()}
    return [name for name, machine in machines.items() if canonical_form(machine, 0) in ways]


def _machines(stored: Any) -> dict[str, Machine]:
    if stored == WHOLE_TEXTBOOK:
        return TEXTBOOK
    return {name_of(each): tuple(machine_of(each)) for each in stored}


def strategy_list(setting: str) -> Kind:
    """Return a kind of setting that keeps the machines themselves, so that a run needs no file."""

    def read(value: Any) -> Any:
        if isinstance(value, str | os.PathLike):
            value = os.fspath(value).split(",")
        entries = list(value)
        if [_text(entry).lower() for entry in entries] == [WHOLE_TEXTBOOK]:
            return WHOLE_TEXTBOOK
        each = [one for entry in entries for one in _expanded(entry, setting)]
        return json.loads(json.dumps(read_strategies(each, setting, MOST_IN_FIELD)))

    return Kind("textbook, or names, JSON files and folders of them, with commas between", read)


def _text(entry: Any) -> str:
    return os.fspath(entry).strip() if isinstance(entry, str | os.PathLike) else ""


def _expanded(entry: Any, setting: str) -> list[Any]:
    """Return the entries that a folder or the word textbook stands for."""
    text = _text(entry)
    name = text.lower()
    if name == WHOLE_TEXTBOOK:
        return list(TEXTBOOK.items())
    if name in BY_NAME or name in TEXTBOOK or not os.path.isdir(text):
        return [entry]
    files = sorted(Path(text).glob("[!.]*.[jJ][sS][oO][nN]"))
    if not files:
        raise InputError(f"{setting}: the folder {text} holds no JSON files")
    return files
