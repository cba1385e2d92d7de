"""`rank --entry` and `--rank-by mean`, against really adding the entry to the file."""

import random
from fractions import Fraction
from itertools import permutations
from pathlib import Path

import pytest

from evo_blotto.contest.field import Entry, Field
from evo_blotto.games import blotto
from evo_blotto.games.blotto.operators import random_allocation

KEYS = ("wins", "ties", "losses", "points", "mean")


def typed(allocation):
    return ",".join(map(str, allocation))


def save(name, allocations):
    Path(name).write_text("".join(f"{typed(each)}\n" for each in allocations))


def test_the_mean_is_the_worth_won_in_a_war(cli):
    save("field.csv", [[6, 0, 0], [0, 3, 3], [1, 1, 4]])
    line = "rank field.csv --weights 0.5,1,10 --json"
    by_mean = cli(line, "--rank-by", "mean")["entries"]
    assert [(each["row"], each["mean"]) for each in by_mean] == [(3, (11 + 10.5) / 2), (2, (11 + 1) / 2), (1, 0.5)]


@pytest.mark.parametrize("rank_by", ["points", "mean"])
@pytest.mark.parametrize("rules", ["--weights rising", "--victory margin --redistribution 0.37", "--victory majority"])
def test_a_candidate_does_as_it_would_in_the_file(cli, rules, rank_by):
    field = [random_allocation(12, 4) for _ in range(25)] + [[2.5, 2.5, 3.5, 3.5]]
    mine = [random_allocation(12, 4), field[3], [0.1, 4.9, 3, 4], [1, 1, 1, 1]]
    save("field.csv", field)
    save("mine.csv", mine[:2])
    options = f"{rules} --rank-by {rank_by} --json"
    found = cli(f"rank field.csv {options} --entry mine.csv --entry {typed(mine[2])} --entry {typed(mine[3])}")
    assert len(found["entries"]) == 26
    for candidate, allocation in zip(found["candidates"], mine, strict=True):
        save("with.csv", [*field, allocation])
        (entry,) = [each for each in cli(f"rank with.csv {options}")["entries"] if each["row"] == 27]
        assert (candidate["allocation"], candidate["place"]) == (allocation, entry["rank"])
        assert [candidate[key] for key in KEYS] == pytest.approx([entry[key] for key in KEYS])


def test_the_change_is_the_best_of_the_smallest():
    rules = blotto.Rules(12, 4, weights="rising")
    for _ in range(20):
        entries = [Entry(row, "", tuple(random_allocation(12, 4))) for row in range(random.randint(1, 9))]
        entrant = blotto.Entrant(rules, Field(entries, 12))
        mine = random_allocation(12, 4)
        before = entrant.entered(mine).points
        helping = []
        for source, target in permutations(range(4), 2):
            for moved in range(1, min(10, mine[source]) + 1):
                changed = list(mine)
                changed[source] -= moved
                changed[target] += moved
                if (points := entrant.entered(changed).points) > before:
                    helping.append((moved, -points))
        better = entrant.improved(mine)
        if helping:
            moved = max(after - old for old, after in zip(mine, better.allocation))
            assert (moved, -better.points) == min(helping)
        else:
            assert better is None


def test_thirds_tie_exactly():
    third = Fraction(1, 3)
    entrant = blotto.Entrant(blotto.Rules(1, 3), Field([Entry(1, "", (third,) * 3)], 1))
    assert entrant.entered(["1/3"] * 3)[1:4] == (0, 1, 0)


def test_the_battles_and_the_change_are_told(cli):
    save("field.csv", [[2, 2, 2], [2, 2, 2], [0, 3, 3], [6, 0, 0]])
    said = cli("rank field.csv --entry 2,2,1")
    assert ["1", "1", "2", "25%", "50%", "25%"] in [line.split() for line in said.splitlines()]
    assert "1 soldier from" in said


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("3,3,1", "over the budget of 6"),
        ("3,3", "has 2 battles"),
        ("4,3,-1", "negative"),
        ("3,,3", "no list of numbers"),
        ("mine.csv", "row 1: over budget"),
        ("missing.csv", "missing.csv"),
    ],
)
def test_an_illegal_entry_is_refused(cli, entry, words):
    save("field.csv", [[2, 2, 2], [0, 3, 3], [6, 0, 0]])
    save("mine.csv", [[3, 3, 3]])
    assert words in cli(f"rank field.csv --entry {entry}", code=2)


def test_entries_come_from_any_file_that_is_a_field(cli):
    save("field.csv", [[2, 2, 2], [0, 3, 3], [6, 0, 0]])
    Path("mine.csv").write_text("Ideas\nName,B1,B2,B3\nA,1,2,3\nB,3,3,3\nC,4,1,1\nAverage,2.5,1.5,2\n")
    found = cli("rank field.csv --entry mine.csv --json")["candidates"]
    assert [each["allocation"] for each in found] == [[1, 2, 3], [4, 1, 1]]
