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
@pytest.mark.slow
def test_an_entrys_wars_add_up_to_its_record(page, cli, options):
    Path("doubles.py").write_text("def score(mine, theirs): return sum(a > 2 * b for a, b in zip(mine, theirs))")
    entries = opened(page, cli, 60, options)
    for place in (0, 31):
        page.locator("#standings td button").nth(place).click()
        told = Counter(column(page, "wars", 3))
        assert [told[way] for way in ("won", "tied", "lost")] == [entries[place][k] for k in ("wins", "ties", "losses")]
        ours = [float(text.split(" to ")[0]) for text in column(page, "wars", 4)]
        assert sum(ours) / 59 == pytest.approx(entries[place]["mean"])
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
    bars = page.locator(".bars").first.locator("title").all_text_contents()
    assert bars[0] == f"0: {sum(entry['allocation'][0] == 0 for entry in entries)}"


CLASS = """Name,Email,B1,B2,B3,B4
Josef,a@example.org,10,8,5,3
José,b@example.org,3,5,8,10
O'Brien,c@example.org,13,5,8,0
Wolfeschlegelsteinhausen,d@example.org,0,0,13,13
Greedy,e@example.org,9,9,9,9
Slip,f@example.org,f@example.org,9,9,9
g@example.org,g@example.org,9,9,9,10
Ring the office about the late entries,,,,,
"""


@pytest.fixture
def class_page(page, cli):
    Path("class.csv").write_text(CLASS, "utf-8")
    cli("rank class.csv --weights rising --points 3,1,0 --out results.html")
    page.set_viewport_size({"width": 320, "height": 500})
    page.goto(Path("results.html").absolute().as_uri())
    return page


def test_names_and_allocations_are_found_as_people_type_them(class_page):
    searches = {
        "jose": ["José", "Josef"],
        "O\u2019Brien": ["O'Brien"],
        "3 5 8 10": ["José"],
        "[3, 5, 8]": ["José"],
        "greedy": [],
    }
    for typed, names in searches.items():
        class_page.fill("#search", typed)
        assert class_page.locator("#standings td button").all_inner_texts() == names
    assert "36 soldiers of 26" in class_page.inner_text("#found-absent")


def test_those_left_out_are_named_and_no_cell_is_quoted(class_page):
    assert class_page.locator("#absent b").all_inner_texts() == ["Greedy", "Slip", "row 8", "row 9"]
    page = Path("results.html").read_text("utf-8")
    assert "example.org" not in page and "office" not in page


def test_on_a_phone_names_are_whole_and_back_leaves_an_entry(class_page):
    page = class_page
    name = page.locator("#standings td button", has_text="Wolf")
    assert name.bounding_box()["height"] < 30
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    page.click("#standings td button:text-is('Josef')")
    assert list(zip(column(page, "wars", 3), column(page, "wars", 4)))[:2] == [("lost", "3 to 7")] * 2
    page.click("#kinds [value=lost]")
    assert set(column(page, "wars", 3)) == {"lost"}
    page.click("#wars td button:text-is('José')")
    page.evaluate("history.back()")
    page.wait_for_selector("#whose:text-is('Josef')")
    page.evaluate("record.scrollTop = 1000")
    assert page.locator("#close").bounding_box()["y"] > 0
    page.evaluate("history.back()")
    page.wait_for_selector("#record", state="hidden")


def test_every_row_is_printed_and_the_table_needs_no_script(page, cli):
    entries = opened(page, cli, 130, "")
    ranks = [str(entry["rank"]) for entry in entries]
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert column(page, "standings", 1) == ranks
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert column(page, "standings", 1) == ranks[:100]

    html = Path("results.html").read_text("utf-8")
    Path("preview.html").write_text(html[: html.index("<script>")], "utf-8")
    page.goto(Path("preview.html").absolute().as_uri())
    assert column(page, "standings", 3) == [str(entry["points"]) for entry in entries]
    assert page.locator("img").count() == 0 and not page.is_visible("#search")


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
    contest = re.search(r"const contest = (.*);", Path("page.html").read_text("utf-8"))
    return sorted(name for _, name, *_ in json.loads(contest[1])["entries"])


def test_the_page_holds_addresses_only_on_request(cli):
    form = FIELDS / "form-with-addresses.csv"
    assert names_on_the_page(cli, form) == [f"row {row}" for row in range(2, 8)]
    assert names_on_the_page(cli, form, "--names", "email address")[0] == "ash@example.org"
    Path("a.csv").write_text("Name,B1,B2\nAsh,1,2\nElm <elm@example.org>,2,1\nFir,3,0\n")
    assert names_on_the_page(cli, "a.csv") == ["Ash", "Elm", "Fir"]
    Path("b.csv").write_text("Username,Name,Id,B1,B2\na@example.org,Ash,71,1,2\ne@example.org,Elm,52,2,1\n")
    assert names_on_the_page(cli, "b.csv") == ["Ash", "Elm"]
    assert names_on_the_page(cli, "b.csv", "--names", "Id") == ["52", "71"]
    assert names_on_the_page(cli, "b.csv", "--names", "none") == ["row 2", "row 3"]


def test_disguised_addresses_and_private_headings_stay_off_the_page(cli):
    names = ["ash (at) example.org", "elm at example dot org", "Cat at Home", "Fir", "Oak"]
    Path("a.csv").write_text("Who,B1,B2\n" + "".join(f"{name},{n},{4 - n}\n" for n, name in enumerate(names)))
    assert names_on_the_page(cli, "a.csv") == ["Cat at Home", "Fir", "Oak", "row 2", "row 3"]
    for headings in ("Name (won't be shared),B1,B2,Comment", "Name,B1,B2,What should we call you?"):
        Path("b.csv").write_text(f"{headings}\nAnn Lee,1,2,Ash\nBo Kim,2,1,\nCy Ott,3,0,\n")
        assert "--names" in cli("rank b.csv --out refused.html", code=2)


def test_of_several_names_the_page_takes_none_unasked(cli):
    Path("a.csv").write_text("Name,B1,B2,Shown as\nAnn Lee,1,2,Ash\nBo Kim,2,1,Elm\n")
    for file, column in ((FIELDS / "two-names.csv", "Display name"), ("a.csv", "Shown as")):
        assert f"--names '{column}'" in cli("rank --out refused.html", file, code=2)
        assert names_on_the_page(cli, file, "--names", column)[0] == "Ash"
        cli("rank --out table.csv", file)
    assert not Path("refused.html").exists()


def test_an_address_in_the_name_box_stays_off_the_page(cli):
    names = names_on_the_page(cli, FIELDS / "address-as-name.csv", "--names", "Name")
    assert names == ["Heron", "Media", "Stoat", "row 3"]
    page = Path("page.html").read_text("utf-8")
    assert "example.org" not in page and "Water Vole of the Reeds" in page

    typed = ["a@example.org", "b@example.org", "Cy/c.d@example.co.uk", "Di, +44 (20) 5550 1234", "Ed <e@example.org>"]
    Path("a.csv").write_text(
        "Name,B1,B2\n" + "".join(f'"{name}",{n * n},{16 - n * n}\n' for n, name in enumerate(typed))
    )
    assert names_on_the_page(cli, "a.csv", "--names", "A") == ["Cy", "Di", "Ed", "row 2", "row 3"]


def test_the_page_tells_whose_entry_counts_and_not_their_id(cli):
    rows = ["Ash,s71,1,2", "Ash,s71,9,9", "Elm,s52,2,1", "Elm,s52,3,0", "Sum,s90,8,8", "Fir,s11,0,3"]
    Path("a.csv").write_text("\n".join(["Name,Pupil,B1,B2", *rows]))
    assert names_on_the_page(cli, "a.csv", "--keep", "last", "--id", "Pupil") == ["Ash", "Elm", "Fir"]
    page = Path("page.html").read_text("utf-8")
    absent = json.loads(re.search(r"const contest = (.*);", page)[1])["absent"]
    assert [(name, "earlier" in reason) for name, reason in absent] == [("Ash", True), ("Elm", False), ("Sum", False)]
    assert "only the last" in page and "s71" not in page


def test_each_word_of_a_search_counts_by_itself(page, cli):
    Path("a.csv").write_text('Name,B1,B2\nMary Jane Watson,1,2\n"Smith, John",2,1\nJohn Watson,3,0\nMary Smith,9,9\n')
    cli("rank a.csv --out results.html")
    page.goto(Path("results.html").absolute().as_uri())
    for typed, name in {
        "Mary Watson": "Mary Jane Watson",
        "john smith": "Smith, John",
        "wat jo": "John Watson",
    }.items():
        page.fill("#search", typed)
        assert page.locator("#standings td button").all_inner_texts() == [name]
    page.fill("#search", "Smith Mary")
    assert "Mary Smith" in page.inner_text("#found-absent")
