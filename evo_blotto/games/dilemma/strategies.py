"""Strategies are state machines: the built-in ones, and reading and spelling any other.

A genome is the start state, then three numbers for each state: its move (0 cooperates, 1 defects), the next state
if the opponent cooperates, and the next if it defects.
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
#: A built-in name, or a name with its machine. A run's setup holds this, so it never needs the file again.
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
    """The machine with the fewest states that plays the same. Any two that play the same give the same one."""
    rows = states(machine)
    kinds = [move for move, _, _ in rows]
    count = 0
    while (
        len(set(kinds)) > count
    ):  # States stay one kind for as long as their moves and their successors' kinds agree.
        count = len(set(kinds))
        numbers = dict[Machine, int]()
        kinds = [
            numbers.setdefault((move, kinds[c], kinds[d]), len(numbers)) for move, c, d in rows
        ]
    reached = [machine[0]]
    order = {kinds[machine[0]]: 0}
    for state in reached:
        for successor in rows[state][1:]:
            if kinds[successor] not in order:
                order[kinds[successor]] = len(reached)
                reached.append(successor)
    kept = [rows[state] for state in reached]
    return (0, *(gene for move, c, d in kept for gene in (move, order[kinds[c]], order[kinds[d]])))


_NAMES = {smallest(machine): name for name, machine in BUILT_IN.items()}


def show(machine: Sequence[int]) -> str:
    """The built-in strategy that it plays like, or else its smallest form, as in 0:C→0/1 1:D→0/0."""
    least = smallest(machine)
    return _NAMES.get(least) or " ".join(
        f"{i}:{'CD'[move]}→{c}/{d}" for i, (move, c, d) in enumerate(states(least))
    )


def explain(machine: Sequence[int]) -> str:
    """How to read what `show` gives, where that is not a name."""
    if smallest(machine) in _NAMES:
        return ""
    return "It starts in state 0. Each state has its move, then the next state if the opponent cooperates / defects."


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
            f'{label} needs a "start" and from 1 to {MOST_STATES} "states", or those as a list of numbers'
        )
    last = len(genes) // 3 - 1
    for i, gene in enumerate(genes):
        if isinstance(gene, bool) or gene not in range(2 if i % 3 == 1 else last + 1):
            where = f"{KEYS[(i - 1) % 3]} of state {(i - 1) // 3}" if i else "start"
            wanted = '"C" or "D"' if i % 3 == 1 else f"a state from 0 to {last}"
            raise InputError(f"{label}: {where} must be {wanted}, not {reprlib.repr(gene)}")
    return tuple(map(int, genes))


def _genome(machine: Mapping[Any, Any], label: str) -> list[Any]:
    def fields(entry: Any, wanted: Sequence[str], where: str) -> list[Any]:
        found = (
            {word(str(key)).replace("-", "_"): entry[key] for key in entry}
            if isinstance(entry, Mapping)
            else {}
        )
        if missing := [key for key in wanted if key not in found]:
            raise InputError(f'{where} has no "{missing[0]}"')
        return [_gene(key, found[key]) for key in wanted]

    start, rows = fields(machine, ("start", "states"), label)
    rows = rows if isinstance(rows, list | tuple) else []
    return [
        start,
        *(gene for i, row in enumerate(rows) for gene in fields(row, KEYS, f"{label}: state {i}")),
    ]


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
    """From names and JSON files, in a list or with commas between. A list may also hold (name, machine) pairs."""
    strategies = tuple(map(_strategy, value.split(",") if isinstance(value, str) else value))
    names = [name_of(strategy) for strategy in strategies]
    if not 1 <= len(names) <= MOST_STRATEGIES:
        raise InputError(f"strategies takes from 1 to {MOST_STRATEGIES} of them, not {len(names)}")
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"strategies has {twice} twice")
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
        machine = read_machine(parse(read_text(small_enough(Path(text), MEGABYTES)), text), text)
    else:
        given, value = entry
        name = word(str(given))
        machine = read_machine(value, name)
    if name in BUILT_IN and smallest(machine) == smallest(BUILT_IN[name]):
        return name
    if name in (*BUILT_IN, *COLUMNS) or len(name) > 40 or not re.search(r"[^\d-]", name):
        raise InputError(
            f"a strategy of your own can't be called {reprlib.repr(name)}. It needs up to 40 characters with a letter "
            "among them, and not a built-in strategy's name or a logbook column's. A file's name is its strategy's"
        )
    return name, machine


def name_of(strategy: Strategy) -> str:
    return strategy if isinstance(strategy, str) else strategy[0]


def machine_of(strategy: Strategy) -> Machine:
    return BUILT_IN[strategy] if isinstance(strategy, str) else strategy[1]
