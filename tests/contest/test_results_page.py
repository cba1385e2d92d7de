"""The page of `rank --out results.html`, in a real browser at a phone's width."""

import csv
import json
import re
from collections import Counter
from pathlib import Path

import pytest

from evo_blotto.games.blotto.operators import random_allocation
from places import TESTS

HOSTILE = "</script><img src=x onerror=alert(1)>"


def opened(page, cli, count, options):
    with open("field.csv", "w", newline="", encoding="utf-8") as file:
        names = [HOSTILE, "Zoë " + "x" * 80, *(f"entrant {number}" for number in range(count - 2))]
        csv.writer(file).writerows([name, *random_allocation(20, 5)] for name in names)
    entries = cli(f"rank field.csv {options} --out results.html --json")["entries"]
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(Path("results.html").absolute().as_uri())
    return entries


def column(page, table, number):
    return page.locator(f"#{table} td:nth-child({number})").all_inner_texts()


@pytest.mark.parametrize(
    "options",
    [
        "--victory majority --redistribution 0.37",
        "--victory margin",
        "--weights rising --scoring first-to-6 --ties split",
        "--weights rising --scoring 2-in-a-row --victory majority",
        "--scoring doubles.py",
    ],
)
def test_an_entrys_wars_add_up_to_its_record(page, cli, options):
    Path("doubles.py").write_text("def score(mine, theirs): return sum(a > 2 * b for a, b in zip(mine, theirs))")
    entries = opened(page, cli, 60, options)
    for place in (0, 31):
        page.locator("#standings td button").nth(place).click()
        told = Counter(column(page, "wars", 3))
        assert [told[way] for way in ("won", "tied", "lost")] == [entries[place][k] for k in ("wins", "ties", "losses")]
        page.click("#close")


def test_a_large_table_is_searched_and_sorted_and_names_stay_text(page, cli):
    entries = opened(page, cli, 10_000, "--rank-by mean")
    assert page.inner_text("#shown") == "Showing 100 of 10,000."
    page.click("#more")
    assert column(page, "standings", 1) == [f"{entry['rank']:,}" for entry in entries[:200]]
    page.click("#standings th:has-text('lost')")
    assert column(page, "standings", 7)[0] == f"{max(entry['losses'] for entry in entries):,}"

    page.fill("#search", "ONERROR")
    assert page.locator("#standings td button").all_inner_texts() == [HOSTILE]
    assert page.locator("img").count() == 0
    page.fill("#search", "zoë")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    bars = page.locator(".bars").first.locator("div").evaluate_all("bars => bars.map(bar => bar.title)")
    assert bars[0] == f"0: {sum(entry['allocation'][0] == 0 for entry in entries)}"


def test_only_an_earlier_page_is_replaced(cli):
    for _ in range(2):
        cli("rank example --out results.html")
    Path("index.html").write_text("<!doctype html>mine")
    assert "exists" in cli("rank example --out index.html", code=2)
    assert Path("index.html").read_text() == "<!doctype html>mine"


FIELDS = TESTS / "fields"


def names_on_the_page(cli, file, *options):
    Path("page.html").unlink(missing_ok=True)
    cli("rank --out page.html", file, *options)
    contest = re.search(r'"entries": (\[\[.*?\]\]\])', Path("page.html").read_text("utf-8"))
    return sorted(name for _, name, *_ in json.loads(contest[1]))


def test_the_page_holds_addresses_only_on_request(cli):
    form = FIELDS / "form-with-addresses.csv"
    assert names_on_the_page(cli, form) == [f"row {row}" for row in range(2, 8)]
    assert names_on_the_page(cli, form, "--names", "email address")[0] == "ash@example.org"
    Path("a.csv").write_text("Name,B1,B2\nAsh,1,2\nElm <elm@example.org>,2,1\nFir,3,0\n")
    assert names_on_the_page(cli, "a.csv") == ["Ash", "Fir", "row 3"]
    Path("b.csv").write_text("Username,Name,Id,B1,B2\na@example.org,Ash,71,1,2\ne@example.org,Elm,52,2,1\n")
    assert names_on_the_page(cli, "b.csv") == ["Ash", "Elm"]
    assert names_on_the_page(cli, "b.csv", "--names", "Id") == ["52", "71"]
    assert names_on_the_page(cli, "b.csv", "--names", "none") == ["row 2", "row 3"]


def test_of_several_names_the_page_takes_none_unasked(cli):
    Path("a.csv").write_text("Name,B1,B2,Shown as\nAnn Lee,1,2,Ash\nBo Kim,2,1,Elm\n")
    for file, column in ((FIELDS / "two-names.csv", "Display name"), ("a.csv", "Shown as")):
        assert f"--names '{column}'" in cli("rank --out refused.html", file, code=2)
        assert names_on_the_page(cli, file, "--names", column)[0] == "Ash"
        cli("rank --out table.csv", file)
    assert not Path("refused.html").exists()
