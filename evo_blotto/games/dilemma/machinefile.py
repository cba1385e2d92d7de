"""A machine is read as a user writes it: as JSON with states, as memory-one chances, or flat."""

import json
import re
import reprlib
from collections.abc import Mapping, Sequence
from typing import Any

from evo_blotto.games.dilemma.genome import (
    LONG_FORM,
    Machine,
    genome_of,
    memory_one,
    opposite,
    start_of,
    states,
)
from evo_blotto.settings import SHARE, InputError

MOST_STATES = 256
#: The keys for a state's successors: by the opponent's move, or by both, its own first.
BY_REPLY = ("on_cooperate", "on_defect")
BY_OUTCOME = ("on_cc", "on_cd", "on_dc", "on_dd")
SURE_MOVES = {"c": 1, "cooperate": 1, "d": 0, "defect": 0}


def word(text: str) -> str:
    """Return one spelling of a name, with nothing that a spreadsheet or a page would act on."""
    return re.sub(r"[\W_]+", "-", text.lower()).strip("-")


def parse(text: str, label: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{label} is not JSON: {error}") from None


def read_machine(value: Any, label: str = "a machine") -> Machine:
    """Return a checked genome, from either JSON form or from a genome."""
    if not isinstance(value, Mapping):
        return _from_genes(value.tolist() if hasattr(value, "tolist") else value, label)
    fields = _plain_keys(value)
    if "memory_one" in fields:
        return _from_chances(fields, label)
    return _from_states(fields, label)


def _from_genes(genes: Any, label: str) -> Machine:
    if not isinstance(genes, list | tuple) or not genes:
        raise _no_states(label)
    is_long = genes[0] == LONG_FORM
    keys = BY_OUTCOME if is_long else BY_REPLY
    first = 2 if is_long else 1
    width = 1 + len(keys)
    count, left_over = divmod(len(genes) - first, width)
    if left_over or not 1 <= count <= MOST_STATES:
        raise _no_states(label)

    _check_state(genes[first - 1], count, f"{label}: start")
    for state in range(count):
        place = first + width * state
        move, *successors = genes[place : place + width]
        if isinstance(move, bool) or not isinstance(move, int | float) or not 0 <= move <= 1:
            raise InputError(
                f"{label}: in a list, the move of state {state} must be the chance of defecting, "
                f"from 0 to 1, not {reprlib.repr(move)}"
            )
        for key, successor in zip(keys, successors):
            _check_state(successor, count, f"{label}: {key} of state {state}")
    return genome_of(start_of(genes), states(genes))


def _from_states(fields: dict[str, Any], label: str) -> Machine:
    start, rows = _required(fields, ("start", "states"), label)
    if not isinstance(rows, list | tuple) or not 1 <= len(rows) <= MOST_STATES:
        raise _no_states(label)
    genes = [LONG_FORM, _number(start)]
    for state, entry in enumerate(rows):
        row = _plain_keys(entry)
        where = f"{label}: state {state}"
        (move,) = _required(row, ["move"], where)
        genes.append(opposite(_chance(move, f"{label}: move of state {state}")))

        keys = _successor_keys(row, where)
        successors = [_number(value) for value in _required(row, keys, where)]
        for key, successor in zip(keys, successors):
            _check_state(successor, len(rows), f"{label}: {key} of state {state}")
        genes += successors if keys == BY_OUTCOME else successors * 2
    return _from_genes(genes, label)


def _successor_keys(row: dict[str, Any], where: str) -> tuple[str, ...]:
    if row.keys().isdisjoint(BY_OUTCOME):
        return BY_REPLY
    if row.keys().isdisjoint(BY_REPLY):
        return BY_OUTCOME
    raise InputError(
        f"{where} needs either {' and '.join(BY_REPLY)}, or {', '.join(BY_OUTCOME)}, "
        "and has some of both"
    )


def _from_chances(fields: dict[str, Any], label: str) -> Machine:
    for key in sorted(fields.keys() & {"start", "states"}):
        raise InputError(f'{label} has "memory_one", which goes with "first" and not with "{key}"')
    after = fields["memory_one"]
    if not isinstance(after, list | tuple) or len(after) != 4:
        raise InputError(
            f"{label}: memory_one must list four chances of cooperating, after CC, CD, DC and DD"
        )
    chances = [_chance(each, f"{label}: each entry of memory_one") for each in after]
    return memory_one(chances, _chance(fields.get("first", "C"), f"{label}: first"))


def _chance(move: Any, what: str) -> float:
    """Read the chance of cooperating from a letter, word, number, fraction or percentage."""
    text = str(move).strip().lower()
    if text in SURE_MOVES:
        return SURE_MOVES[text]
    try:
        return SHARE.read(text[:-1].strip() + "e-2" if text.endswith("%") else text)
    except (ValueError, ArithmeticError):
        raise InputError(
            f'{what} must be "C", "D" or the chance of cooperating, from 0 to 1, '
            f"not {reprlib.repr(move)}"
        ) from None


def _check_state(gene: Any, count: int, what: str) -> None:
    if isinstance(gene, bool) or gene not in range(count):
        raise InputError(f"{what} must be a state from 0 to {count - 1}, not {reprlib.repr(gene)}")


def _no_states(label: str) -> InputError:
    return InputError(
        f'{label} needs a "start" and from 1 to {MOST_STATES} "states", '
        "or those as a list of numbers"
    )


def _plain_keys(entry: Any) -> dict[str, Any]:
    """Keys may be written in any case and punctuation."""
    if not isinstance(entry, Mapping):
        return {}
    return {word(str(key)).replace("-", "_"): value for key, value in entry.items()}


def _required(fields: dict[str, Any], keys: Sequence[str], where: str) -> list[Any]:
    for key in keys:
        if key not in fields:
            raise InputError(f'{where} has no "{key}"')
    return [fields[key] for key in keys]


def _number(value: Any) -> Any:
    """A state's number may be in quotation marks."""
    is_digits = isinstance(value, str) and re.fullmatch(r"[0-9]{1,9}", value.strip())
    return int(value) if is_digits else value
