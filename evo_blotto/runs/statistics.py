"""DEAP's Statistics become columns of the logbook, and its halls of fame see every generation."""

import re
from typing import Any

import numpy as np
from deap import tools

from evo_blotto.core.run_log import Generation, Row
from evo_blotto.settings import InputError

#: By column: its chapter, which is empty for a plain Statistics, and its name there.
Fields = dict[str, list[str]]
OUR_COLUMNS = re.compile(
    r"generation|side|best|mean|(best|mean)_\d+|played|failed|distinct|diversity|earns|deviation.*|vs_.*"
    r"|(population_|mixture_)?(exploitability|exact|beaten_by)"
)


def fields_of(stats: Any) -> Fields:
    """A statistic that has the name of one of our columns gets the prefix stats_."""
    if isinstance(stats, tools.MultiStatistics):
        pairs = [(chapter, name) for chapter in stats for name in stats[chapter].fields]
    elif isinstance(stats, tools.Statistics):
        pairs = [("", name) for name in stats.fields]
    else:
        raise InputError(f"stats must be DEAP's Statistics or MultiStatistics, not {stats!r}")
    fields = {}
    for chapter, name in pairs:
        column = f"{chapter}_{name}" if chapter else name
        # A spreadsheet must not take it for a formula.
        if not re.fullmatch(r"\w[\w .%-]*", column):
            raise InputError(f"a statistic needs a plain name, not {column!r}")
        if OUR_COLUMNS.fullmatch(column):
            column = f"stats_{column}"
        fields[column] = [chapter, name]
    return fields


def compiled_row(stats: Any, fields: Fields, population: list[Any]) -> Row:
    try:
        record = stats.compile(population)
    except Exception as error:
        raise InputError(f"stats failed with {type(error).__name__}: {error}") from error
    row = {}
    for column, (chapter, name) in fields.items():
        value = np.asarray(record[chapter][name] if chapter else record[name])
        if value.dtype.kind not in "biuf":
            raise InputError(f"the statistic {name} must give numbers, not {value.tolist()!r}")
        # Of a fitness with one objective, max gives a tuple of one number.
        row[column] = value.item() if value.size == 1 else value.tolist()
    return row


def halls_of(halloffame: Any, sides: int) -> list[Any]:
    if halloffame is None:
        return []
    halls = halloffame if isinstance(halloffame, list | tuple) else [halloffame]
    if len(halls) > sides or not all(isinstance(hall, tools.HallOfFame) for hall in halls):
        raise InputError(
            "halloffame must be DEAP's HallOfFame or ParetoFront, or one for each side"
        )
    return list(halls)


def update_halls(halls: list[Any], generation: Generation) -> None:
    for hall, population in zip(halls, generation.populations):
        hall.update(list(population))
