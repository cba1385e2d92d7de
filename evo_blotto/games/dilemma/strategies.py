"""Strategies are state machines: the built-in ones, and reading and spelling any other.

A genome is the start state, then three numbers for each state: its move (0 cooperates, 1 defects),
the next state if the opponent cooperates, and the next if it defects.
"""

import json
import os
import re
import reprlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from evo_blotto.settings import InputError
from evo_blotto.text import read_text, small_enough

Machine = tuple[int, ...]
#: A built-in name, or a name with its machine. A run's setup holds this, and so needs no file.
Strategy = str | tuple[str, Machine]

C = 0
D = 1
MOST_STATES = 256
MOST_STRATEGIES = 12
MEGABYTES = 1
KEYS = ("move", "on_cooperate", "on_defect")
BUILT_IN: dict[str, Machine] = {
    "cooperator": (0, C, 0, 0),
    "defector": (0, D, 0, 0),
    "tit-for-tat": (0, C, 0, 1, D, 0, 1),
    "grudger": (0, C, 0, 1, D, 1, 1),
    "win-stay-lose-shift": (0, C, 0, 1, D, 1, 0),
    "tit-for-two-tats": (0, C, 0, 1, C, 0, 2, D, 0, 2),
    "suspicious-tit-for-tat": (1, C, 0, 1, D, 0, 1),
    "alternator": (0, C, 1, 1, D, 0, 0),
}
#: A strategy's count goes in the logbook under its name, beside these.
COLUMNS = ("generation", "side", "best", "mean", "cooperation", "played", "genome", "diversity")


def states(machine: Sequence[int]) -> list[Machine]:
    return list(zip(machine[1::3], machine[2::3], machine[3::3]))


def smallest(machine: Sequence[int]) -> Machine:
    """The machine with the fewest states that plays the same.

    States that play alike are merged, and numbered in the order in which a breadth-first search
    from the start finds them. So any two machines that play the same give the same one.
    """
    rows = states(machine)
    kinds = _kinds(rows)
    start = machine[0]
    reached = [start]
    numbers = {kinds[start]: 0}
    for state in reached:  # The list grows as the search goes on.
        for successor in rows[state][1:]:
            if kinds[successor] not in numbers:
                numbers[kinds[successor]] = len(reached)
                reached.append(successor)

    genes = [0]
    for state in reached:
        move, on_cooperate, on_defect = rows[state]
        genes += [move, numbers[kinds[on_cooperate]], numbers[kinds[on_defect]]]
    return tuple(genes)


def _kinds(rows: list[Machine]) -> list[int]:
    """A number for each state, shared by those that play alike, by Moore's partition refinement.

    States stay of one kind for as long as their moves and their successors' kinds agree.
    """
    kinds = [move for move, _, _ in rows]
    while True:
        numbers: dict[Machine, int] = {}
        refined = []
        for move, on_cooperate, on_defect in rows:
            behaviour = (move, kinds[on_cooperate], kinds[on_defect])
            if behaviour not in numbers:
                numbers[behaviour] = len(numbers)
            refined.append(numbers[behaviour])
        if len(numbers) == len(set(kinds)):
            return refined
        kinds = refined


_NAMES = {smallest(machine): name for name, machine in BUILT_IN.items()}


def show(machine: Sequence[int]) -> str:
    """The built-in strategy that it plays like, or its smallest form, as in 0:C→0/1 1:D→0/0."""
    least = smallest(machine)
    if least in _NAMES:
        return _NAMES[least]
    parts = []
    for state, (move, on_cooperate, on_defect) in enumerate(states(least)):
        letter = "D" if move == D else "C"
        parts.append(f"{state}:{letter}→{on_cooperate}/{on_defect}")
    return " ".join(parts)


def explain(machine: Sequence[int]) -> str:
    """How to read what `show` gives, where that is not a name."""
    if smallest(machine) in _NAMES:
        return ""
    return (
        "It starts in state 0. "
        "Each state has its move, then the next state if the opponent cooperates / defects."
    )


def word(text: str) -> str:
    """One spelling of a name, with nothing in it that a spreadsheet or a page would act on."""
    return re.sub(r"[\W_]+", "-", text.lower()).strip("-")


def read_machine(value: Any, label: str = "a machine") -> Machine:
    """A checked genome, from the JSON form or from a genome."""
    if isinstance(value, Mapping):
        value = _genome(value, label)
    genes = value.tolist() if hasattr(value, "tolist") else value
    if (
        not isinstance(genes, list | tuple)
        or len(genes) % 3 != 1
        or not 1 <= len(genes) // 3 <= MOST_STATES
    ):
        raise InputError(
            f'{label} needs a "start" and from 1 to {MOST_STATES} "states", '
            "or those as a list of numbers"
        )
    count = len(genes) // 3
    for place, gene in enumerate(genes):
        is_move = place % 3 == 1
        choices = range(2) if is_move else range(count)
        if isinstance(gene, bool) or gene not in choices:
            wanted = '"C" or "D"' if is_move else f"a state from 0 to {count - 1}"
            raise InputError(
                f"{label}: {_gene_name(place)} must be {wanted}, not {reprlib.repr(gene)}"
            )
    return tuple(map(int, genes))


def _gene_name(place: int) -> str:
    if place == 0:
        return "start"
    state, column = divmod(place - 1, 3)
    return f"{KEYS[column]} of state {state}"


def _genome(machine: Mapping[Any, Any], label: str) -> list[Any]:
    start, rows = _fields(machine, ("start", "states"), label)
    genes = [start]
    if isinstance(rows, list | tuple):
        for state, row in enumerate(rows):
            genes += _fields(row, KEYS, f"{label}: state {state}")
    return genes


def _fields(entry: Any, wanted: Sequence[str], where: str) -> list[Any]:
    """The values under the wanted keys, in whatever case and punctuation those are written."""
    found = {}
    if isinstance(entry, Mapping):
        for key in entry:
            plain_key = word(str(key)).replace("-", "_")
            found[plain_key] = entry[key]
    for key in wanted:
        if key not in found:
            raise InputError(f'{where} has no "{key}"')
    return [_gene(key, found[key]) for key in wanted]


def _gene(key: str, value: Any) -> Any:
    text = value.strip().lower() if isinstance(value, str) else ""
    if key == "move":  # A number could mean either move, so it is left as text, to be refused.
        return {"c": C, "cooperate": C, "d": D, "defect": D}.get(text, str(value))
    return int(text) if re.fullmatch(r"[0-9]{1,9}", text) else value


def parse(text: str, label: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{label} is not JSON: {error}") from None


def read_strategies(value: Any) -> tuple[Strategy, ...]:
    """From names and JSON files, in a list or with commas between.

    A list may also hold (name, machine) pairs.
    """
    entries = value.split(",") if isinstance(value, str) else value
    strategies = tuple(_strategy(entry) for entry in entries)
    names = [name_of(strategy) for strategy in strategies]
    if not 1 <= len(names) <= MOST_STRATEGIES:
        raise InputError(f"strategies takes from 1 to {MOST_STRATEGIES} of them, not {len(names)}")
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"strategies has {name} twice")
    return strategies


def _strategy(entry: Any) -> Strategy:
    if isinstance(entry, str | os.PathLike):
        text = os.fspath(entry).strip()
        if word(text) in BUILT_IN:
            return word(text)
        if not os.path.isfile(text):
            raise InputError(
                f"strategies: {reprlib.repr(text)} is no file, and none of {', '.join(BUILT_IN)}"
            )
        name = word(Path(text).stem)
        content = read_text(small_enough(Path(text), MEGABYTES))
        machine = read_machine(parse(content, text), text)
    else:
        given, value = entry
        name = word(str(given))
        machine = read_machine(value, name)
    if name in BUILT_IN and smallest(machine) == smallest(BUILT_IN[name]):
        return name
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
    return BUILT_IN[strategy] if isinstance(strategy, str) else strategy[1]
