"""JSON becomes a table, with a row for each item of the collection that holds the entries."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from evo_blotto.contest.reading.cells import DIGIT, count_numbers, has_words, lists_in, number
from evo_blotto.contest.reading.table import Table, could_be_entry
from evo_blotto.settings import InputError

#: No file of entries nests deeper, or has more keys to an entry.
MOST_DEPTH = 20
MOST_KEYS = 2000
#: A text that starts with a flat list, as in [9, 2, 3], holds lists and is no document.
STARTS_LIKE_JSON = re.compile(r"""\s*(\{(?!\s*\d+[,; ]\s*\d)|\[\s*[\[{"'])""")
_BETWEEN_DOCUMENTS = re.compile(r"[\s,]*")


class Pairs(tuple[tuple[str, Any], ...]):
    """It is a JSON object. Two entrants may have one name, and a dict would keep only the later."""


def read_json(text: str, sheet: str | None) -> tuple[Table, list[str]]:
    """Return the entries, and the other keys that hold numbers. `sheet` chooses among keys."""
    document = _parse(text)
    parts = dict(_parts(document, ()))
    tables = {key: _table(part) for key, part in parts.items() if _is_collection(part)}
    filled = [key for key, table in tables.items() if any(map(could_be_entry, table.rows))]
    if not filled:  # A single entry.
        return _table([document]), []
    chosen = [key for key in filled if not sheet or f".{key.lower()}".endswith(f".{sheet.lower()}")]
    if len(chosen) != 1:
        raise InputError(f"choose its entries with --sheet, from the keys: {', '.join(filled)}")
    others = [key for key in parts if key != chosen[0] and DIGIT.search(str(parts[key]))]
    return tables[chosen[0]], [f"the key {key}" for key in others]


def _parse(text: str) -> Any:
    """Numbers stay as typed. Several documents, as in JSON Lines, make a list."""
    decoder = json.JSONDecoder(
        parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=Pairs
    )
    documents = []
    end = 0
    try:
        while (gap := _BETWEEN_DOCUMENTS.match(text, end)) and gap.end() < len(text):
            document, end = decoder.raw_decode(text, gap.end())
            documents.append(document)
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"it is not valid JSON: {error}") from None
    return documents[0] if len(documents) == 1 else documents


def _parts(node: Any, keys: tuple[str, ...]) -> Iterator[tuple[str, Any]]:
    """Yield the collections in a document, and the values beside them, each with its keys."""
    if isinstance(node, Pairs) and not _is_collection(node) and len(keys) < MOST_DEPTH:
        for key, value in node:
            yield from _parts(value, (*keys, key))
    else:
        yield ".".join(keys), node


def _is_flat(node: Any) -> bool:
    """Tell whether it is a list of plain values, mostly numbers, that starts with a number."""
    if not isinstance(node, list) or any(isinstance(item, list | Pairs) for item in node):
        return False
    cells = list(map(str, node))
    return 2 * count_numbers(cells) > len(cells) and number(cells[0]) is not None


def _is_collection(node: Any) -> bool:
    """Tell whether it is a list of entries, or an object whose items are mostly alike."""
    if not isinstance(node, Pairs):
        return isinstance(node, list) and not _is_flat(node)
    shapes = Counter(filter(None, (_shape(key, value) for key, value in node)))
    commonest = max(shapes.values(), default=0)
    return commonest > 1 and 2 * commonest > shapes.total()


def _shape(key: str, value: Any) -> str:
    """Name the kind of entry that an object's item could be, or return ""."""
    if isinstance(value, Pairs) and value:
        has_entries = any(isinstance(each, list) and _is_collection(each) for _, each in value)
        return "" if has_entries else f"object {value[0][0]}"
    if _is_flat(value) or (isinstance(value, str) and number(value) is None and lists_in(value)):
        return "list"
    return "allocation as key" if not has_words(key) and lists_in(key) else ""


def _table(collection: Any) -> Table:
    if isinstance(collection, Pairs):
        records = [{"name": key} | dict(_cells(item, ())) for key, item in collection]
    else:
        records = [dict(_cells(item, ())) for item in collection]
    keys = list({key: None for record in records for key in record})
    if len(keys) > MOST_KEYS:
        raise InputError(f"its entries have {len(keys):,} keys, and the limit is {MOST_KEYS:,}")
    rows = [[record.get(key, "") for key in keys] for record in records]
    names = [f"the key {key}" for key in keys]
    return Table([keys, *rows], "item", 0, names, starts_with_headings=True)


def _cells(node: Any, keys: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """Yield an entry's values, each under its keys. A list of numbers stays one cell."""
    if len(keys) > MOST_DEPTH:
        raise InputError(f"it nests deeper than the limit of {MOST_DEPTH}")
    heading = ".".join(keys) or "value"
    if _is_flat(node):
        yield heading, "[" + "; ".join(map(str, node)) + "]"
    elif isinstance(node, list):
        yield from _cells(Pairs((f"value {n}", item) for n, item in enumerate(node, 1)), keys)
    elif isinstance(node, Pairs):
        for key, value in node:
            yield from _cells(value, (*keys, key))
    else:
        yield heading, "" if node is None else str(node).strip()
