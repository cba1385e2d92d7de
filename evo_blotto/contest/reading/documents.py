"""From JSON to a table, with a row for each item of the collection that holds the entries."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from evo_blotto.contest.reading.cells import (
    DIGIT,
    count_numbers,
    has_words,
    lists_in,
    number,
)
from evo_blotto.contest.reading.table import Table
from evo_blotto.settings import InputError

#: No file of entries nests deeper, or has more keys to an entry.
MOST_DEPTH = 20
MOST_KEYS = 2000
#: A place in a document, as the keys that lead to it.
Keys = tuple[str, ...]


def parse_json(text: str) -> Any:
    """The document, with its numbers as typed. Lines that each hold an object are a list of them.

    Raises ValueError if the text is no JSON.
    """
    decoder = json.JSONDecoder(
        parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=_keep_twins
    )
    lines = [line for line in text.split("\n") if line.strip()]
    try:
        if len(lines) > 1 and all(line.startswith("{") for line in lines):
            return [decoder.decode(line.strip().rstrip(",")) for line in lines]
        return decoder.decode(text)
    except RecursionError:
        raise ValueError("it nests too deeply") from None


class _Twin(str):
    """A key with a number added, since its object has that key already."""

    as_typed: str


def _keep_twins(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Two entrants may have one name, and a dict would keep only the later."""
    kept: dict[str, Any] = {}
    seen: Counter[str] = Counter()
    for as_typed, value in pairs:
        key = as_typed
        while key in kept:
            seen[as_typed] += 1
            twin = _Twin(f"{as_typed} ({seen[as_typed] + 1})")
            twin.as_typed = as_typed
            key = twin
        kept[key] = value
    return kept


def read_document(document: Any, sheet: str | None) -> tuple[Table, list[str]]:
    """The entries, and the other places that hold numbers, which are left out.

    `sheet` chooses among several keys with entries.
    """
    document = _with_keys_as_values(document)
    parts = {".".join(keys): part for keys, part in _parts(document, ())}
    tables = {name: _table(part) for name, part in parts.items() if _is_collection(part)}
    filled = [name for name, table in tables.items() if any(map(_could_be_entry, table.rows))]
    if not filled:  # A single entry.
        tables = {"": _table([document])}
        parts = {}
        filled = [""]
    if sheet is not None:
        named = [name for name in filled if _goes_by(name, sheet)]
        if not named:
            raise InputError(
                f"it has no entries under {sheet!r}, only under: {', '.join(filled) or 'no key'}"
            )
        filled = named
    if len(filled) > 1:
        raise InputError(
            f"it has entries under several keys: {', '.join(filled)}. Choose one with --sheet"
        )
    others = [
        f"the key {name}"
        for name, part in parts.items()
        if name != filled[0] and DIGIT.search(str(part))
    ]
    return tables[filled[0]], others


def _with_keys_as_values(node: Any, depth: int = 0) -> Any:
    """An object whose keys are allocations, such as {"9 2 3": 87}, becomes a list of entries."""
    if not isinstance(node, dict) or depth > MOST_DEPTH:
        return node
    are_lists = [len(key) > 4 and not has_words(key) and bool(lists_in(key)) for key in node]
    if node and all(are_lists):
        return [{"allocation": key, "value": value} for key, value in node.items()]
    return {key: _with_keys_as_values(value, depth + 1) for key, value in node.items()}


def _goes_by(name: str, sheet: str) -> bool:
    """Whether `sheet` is the whole of a name such as results.entries, or its last key."""
    last_key = name.lower().rpartition(".")[2]
    return sheet.lower() in (name.lower(), last_key)


def _parts(node: Any, keys: Keys) -> Iterator[tuple[Keys, Any]]:
    """The collections in a document, and the values beside them."""
    if isinstance(node, list) and any(map(_wraps_collection, node[:10])):
        node = {str(place): item for place, item in enumerate(node, 1)}
    elif not isinstance(node, dict) or _is_collection(node) or len(keys) > MOST_DEPTH:
        yield keys, node
        return
    for key, value in node.items():
        yield from _parts(value, (*keys, key))


def _wraps_collection(node: Any) -> bool:
    """Whether it is, or directly holds, a list of several entries."""
    values = [node, *node.values()] if isinstance(node, dict) else [node]
    lists = (value for value in values if isinstance(value, list))
    return any(sum(map(_holds_troops, items[:10])) > 1 for items in lists)


def _holds_troops(node: Any) -> bool:
    if isinstance(node, dict):
        return any(isinstance(value, list) and _holds_troops(value) for value in node.values())
    return isinstance(node, list) and _numbers_among(node) > 1


def _numbers_among(items: list[Any]) -> int:
    return count_numbers([item for item in items if isinstance(item, str)])


def _is_collection(node: Any) -> bool:
    """A list of entries, or an object whose values are mostly alike: entries by name."""
    if isinstance(node, list):
        return not _is_flat(node)
    if not isinstance(node, dict) or any(map(_wraps_collection, node.values())):
        return False
    shapes = Counter(map(_shape, node.values()))
    del shapes[""]
    commonest = max(shapes.values(), default=0)
    return commonest > 1 and 2 * commonest > shapes.total()


def _shape(value: Any) -> str:
    """What kind of entry it could be, or "" if it could be none."""
    if isinstance(value, dict):
        return "object " + next(iter(value), "")
    if isinstance(value, list):
        return "list" if _holds_troops(value) else ""
    if isinstance(value, str) and number(value) is None and lists_in(value):
        return "text"
    return ""


def _is_flat(items: list[Any]) -> bool:
    """Whether it is a list of plain values, most of them numbers."""
    if any(isinstance(item, list | dict) for item in items):
        return False
    return 2 * _numbers_among(items) > len(items)


def _table(collection: Any) -> Table:
    if isinstance(collection, dict):
        records = []
        for key, item in collection.items():
            name = key.as_typed if isinstance(key, _Twin) else key
            records.append({"name": name} | dict(_cells(item, ())))
    else:
        records = [dict(_cells(item, ())) for item in collection]
    keys = list({key: None for record in records for key in record})
    if len(keys) > MOST_KEYS:
        raise InputError(
            f"its entries have {len(keys):,} different keys, and the limit is {MOST_KEYS:,}"
        )
    rows = [[record.get(key, "") for key in keys] for record in records]
    return Table(
        [keys, *rows], "item", 0, [f"the key {key}" for key in keys], starts_with_headings=True
    )


def _cells(node: Any, keys: Keys) -> Iterator[tuple[str, str]]:
    """An entry's values, each under the keys that lead to it. A list of numbers stays one cell."""
    if len(keys) > MOST_DEPTH:
        raise InputError(f"it nests deeper than the limit of {MOST_DEPTH}")
    name = ".".join(keys) or "list"
    if isinstance(node, list) and _is_flat(node) and number(str(node[0])) is not None:
        yield name, "[" + "; ".join(map(str, node)) + "]"
    elif isinstance(node, list):
        for place, item in enumerate(node, 1):
            yield from _cells(item, (*keys, f"value {place}"))
    elif isinstance(node, dict):
        for key, value in node.items():
            yield from _cells(value, (*keys, key))
    else:
        yield name, "null" if node is None else str(node).strip()


def _could_be_entry(row: list[str]) -> bool:
    return count_numbers(row) > 1 or any(lists_in(cell) for cell in row)
