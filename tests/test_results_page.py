"""The page of `rank --out results.html`, in a real browser at a phone's width."""

import csv
from collections import Counter
from pathlib import Path

import pytest

from evo_blotto.games.blotto.operators import random_allocation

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
