"""These evaluators rank as a contest would: against a fixed field, or by the mean score."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache, partial

import numpy as np

from evo_blotto.core.individual import Population, assign, genomes
from evo_blotto.core.memory import count_played, note_trained_on
from evo_blotto.core.toolbox import Toolbox, rules_of
from evo_blotto.games.blotto import records
from evo_blotto.games.blotto.kernel.forces import rescaled, whole_numbers
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.games.blotto.searches import Ranking
from evo_blotto.numerics.arrays import Array, blocks
from evo_blotto.settings import InputError


def against_field(
    toolbox: Toolbox,
    *populations: Population,
    entries: Sequence[str],
    rank_by: str = "points",
    source: str = "",
    points: Sequence[float] | str | None = None,
) -> None:
    """Set each individual's fitness to its points or its mean score against a fixed field.

    Args:
        toolbox: The toolbox that it is registered in.
        *populations: The one population to score.
        entries: The field, from `Field.typed()`.
        rank_by: "points" or "mean".
        source: Where the entries came from, for the report.
        points: Those for a win, a tie and a loss, which are 2, 1 and 0 unless given.
    """
    rules = rules_of(toolbox, Rules)
    ranking = Ranking(rank_by, points)
    ranking.check(rules)
    troops, scale = _parsed(tuple(entries))
    if len(populations) > 1 or troops.shape[1] != rules.battles:
        raise InputError(f"this field takes one population, and {troops.shape[1]} battles")
    armies = rescaled(genomes(populations[0]), scale)
    totals = records.objective(rules, ranking, armies, troops, scale)
    if ranking.by_mean:
        assign(populations[0], _means(rules, totals, len(troops)))
    else:
        assign(populations[0], records.as_points(rules, ranking, totals))
    count_played(toolbox.memory, len(totals) * len(troops))
    note_trained_on(toolbox.memory, "the field")


@lru_cache(maxsize=1)
def _parsed(entries: tuple[str, ...]) -> tuple[Array, int]:
    return whole_numbers([[Fraction(troops) for troops in entry.split()] for entry in entries])


def by_mean_score(toolbox: Toolbox, *populations: Population) -> None:
    """Play a round robin in which fitness is an individual's own mean score."""
    rules = rules_of(toolbox, Rules)
    groups = [genomes(population) for population in populations]
    scored = 0
    for population, ours, theirs in zip(populations, groups, reversed(groups)):
        cuts = blocks(len(ours), 512)
        opponents = len(theirs)
        if ours is theirs:
            parts = toolbox.map(partial(records.scores_against_others, rules, ours), cuts)
            opponents -= 1
        else:
            against_them = partial(records.total_scores, rules, enemies=theirs, scale=1)
            parts = toolbox.map(against_them, [ours[rows] for rows in cuts])
        totals = np.concatenate(list(parts))
        assign(population, _means(rules, totals, opponents))
        scored += len(ours) * opponents
    count_played(toolbox.memory, scored // 2)  # A war has two scores.


def _means(rules: Rules, totals: Array, opponents: int) -> Array:
    return records.snap_ties(totals) * float(rules.score_unit) / opponents
