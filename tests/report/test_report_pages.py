"""The reports and the page of compare, in real browsers."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from evo_blotto import api, evolve
from evo_blotto.games import blotto, dilemma, party, pong, tanks
from evo_blotto.report.page import Page
from evo_blotto.views.blocks import Flipbook, Table

CHINESE = "第一次实验"
LONG = "A-VERY-LONG-NAME-" * 6
PONG = pong.Rules(points=2, rally_ticks=600, layers="8-1")
PAGES = ["unequal/report.html", "party/report.html", "pong/report.html", "tanks/report.html", "grid/report.html"]
PAGES.append("both/compare.html")

#: For each figure as the browser shows it: its texts, each with its size in pixels and whether it is whole.
TEXTS = """() => [...document.images].map((image) => {
  const bytes = Uint8Array.from(atob(image.currentSrc.split(",")[1]), (letter) => letter.charCodeAt(0));
  const parsed = new DOMParser().parseFromString(new TextDecoder().decode(bytes), "image/svg+xml");
  const svg = document.body.appendChild(parsed.documentElement), frame = svg.getBoundingClientRect();
  const scale = image.clientWidth / svg.viewBox.baseVal.width;
  const texts = [...svg.querySelectorAll("text")].map((text) => {
    const box = text.getBoundingClientRect();
    const across = Math.max(frame.left - box.left, box.right - frame.right);
    const out = Math.max(across, frame.top - box.top, box.bottom - frame.bottom);
    return [text.textContent, scale * parseFloat(getComputedStyle(text).fontSize), out < 1];
  });
  svg.remove();
  return texts;
})"""
#: Firefox can't be told to lay a page out for print, so the print rules take the screen rules' place.
AS_PRINTED = """() => {
  for (const rule of document.styleSheets[0].cssRules)
    if (rule.media) rule.media.mediaText = rule.media.mediaText == "print" ? "all" : "not all";
}"""
HIDING = """(axis) => [document.documentElement, ...document.querySelectorAll(".table")]
  .slice(axis == "Height").filter((box) => box["scroll" + axis] > box["client" + axis] + 1).length"""

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("pages")
    unequal = evolve(
        blotto.toolbox(blotto.Rules(9, 3, enemy_soldiers=8)), 4, 1000, 1, out / "unequal", measure_every=50
    )
    wide = evolve(blotto.toolbox(blotto.Rules(1000, 30)), 4, 3, 1, effort=0)
    api.compare({CHINESE: unequal, LONG: wide, "_$x^$\a": wide}).save(out / "both")
    evolve(party.toolbox(party.Rules(",".join(["1:2"] * 12)), series=2), 4, 1, 1, out / "party", effort=0)
    evolve(pong.toolbox(PONG), 4, 40, 1, out / "pong")
    evolve(tanks.toolbox(tanks.Rules(ticks=60, hidden=2)), 4, 26, 1, out / "tanks")
    evolve(dilemma.toolbox(dilemma.Rules(side=5)), generations=1000, seed=1, out=out / "grid")
    return out


def visit(page, path, width=1280):
    page.context.set_offline(True)
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(Path(path).resolve().as_uri())


@pytest.mark.parametrize("width", [390, 1280])
def test_plots_are_readable_and_whole_and_no_column_hides(page, folder, width):
    for name in PAGES if width == 390 else [PAGES[0], PAGES[-1]]:
        visit(page, folder / name, width)
        figures = page.evaluate(TEXTS)
        assert len(figures) >= 4 and all(figures), name
        for text, size, is_whole in [text for figure in figures for text in figure]:
            assert size >= 10 and is_whole, (name, text, size)
        # A matrix keeps its shape, and shows by a shadow that it scrolls.
        assert page.evaluate(HIDING.replace(".table", ".table:not(.matrix)"), "Width") == 0, name

    legend = "".join(text for text, _, _ in figures[0])
    assert CHINESE in legend and LONG in legend and "_$x^$?" in legend
    expect(page.locator(".table").nth(1).locator("tr").last.locator("td").nth(2)).to_be_visible()


def test_print_hides_nothing_behind_a_scroll_bar(page, folder):
    visit(page, folder / "unequal/report.html", 700)
    assert page.evaluate(HIDING, "Height") == 2  # On a screen, each side's champions scroll.
    for name in ("unequal/report.html", "both/compare.html"):
        visit(page, folder / name, 700)
        page.evaluate(AS_PRINTED)
        assert (page.evaluate(HIDING, "Height"), page.evaluate(HIDING, "Width")) == (0, 0)


def test_a_long_run_prints_a_sample_of_its_champions_and_links_its_files(page, folder):
    visit(page, folder / "unequal/report.html", 700)
    links = [link.get_attribute("href") for link in page.locator("nav a").all()]
    assert {"logbook.csv", "figures/fitness.svg"} <= set(links)
    assert all((folder / "unequal" / link).is_file() for link in links)
    page.evaluate(AS_PRINTED)
    assert 201 < page.locator(".columns").first.locator("tbody tr:visible").count() < 700


@pytest.mark.parametrize("winner", ["10,10,0,0", "12,8,11,9,10,10,13,7,10,10"])
def test_the_winners_of_200_generations_fit_two_pages_in_columns(page, winner):
    rows = [[generation, winner, 70] for generation in range(201)]
    table = Table("Winners", "", ["generation", "allocation", "its fitness"], rows)
    Path("table.html").write_bytes(Page([table]).html("A run", [], []))
    visit(page, "table.html", 700)
    expect(page.locator("td:first-child:visible")).to_have_count(201)
    page.evaluate(AS_PRINTED)
    assert page.locator("td:first-child:visible").all_inner_texts() == [*map(str, range(201))]
    assert page.locator(".columns").bounding_box()["height"] < 2 * 900  # What US Letter has within its margins.
    assert page.evaluate(HIDING, "Width") == 0


def test_a_users_replay_has_the_speeds_of_pongs(page, folder):
    visit(page, folder / "pong/report.html")
    speeds = page.get_by_label("Speed").first.locator("option").all_inner_texts()
    Path("match.html").write_bytes(
        Page([Flipbook("Match", "", dict.fromkeys(range(1, 21), "x"))]).html("A run", [], [])
    )
    visit(page, "match.html")
    assert page.locator("option").all_inner_texts() == speeds
    page.get_by_label("Speed").select_option("16")
    page.get_by_role("button").click()
    expect(page.get_by_role("button")).to_have_text("Play", timeout=7000)  # At 1× it takes 13 seconds.
    expect(page.locator("output")).to_have_text("20 of 20")


def test_the_verdict_is_a_line_and_a_table_that_explains_its_terms(page, folder):
    visit(page, folder / "unequal/report.html")
    verdict = page.locator(".verdict").first
    assert len(verdict.locator(".lead").inner_text()) < 130
    value = blotto.solve(blotto.Rules(9, 3, enemy_soldiers=8)).value
    details = page.locator(".table").filter(has_text="Test against random").first
    expect(details.locator("tr", has_text="This side's mean payoff")).to_contain_text(f"{value:+.3g}")
    expect(verdict.locator("tr", has_text="Against uniform")).to_contain_text("any allocation")
    expect(details.locator("tr", has_text="against focused")).to_contain_text("just over half")


@pytest.mark.parametrize(("name", "kind"), [("pong", ".replay"), ("grid", ".film")])
def test_a_dragged_slider_stays_where_it_was_put(page, folder, name, kind):
    visit(page, folder / name / "report.html")
    player = page.locator(kind).first
    button, slider = player.locator("button"), player.locator("input")
    button.click()
    expect(button).to_have_text("Pause")
    box = slider.bounding_box()
    middle = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + 0.1 * box["width"], middle)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.3 * box["width"], middle, steps=3)
    page.mouse.up()
    chosen = slider.input_value()
    assert int(chosen) / int(slider.get_attribute("max")) == pytest.approx(0.3, abs=0.05)
    page.wait_for_timeout(350)
    assert (slider.input_value(), button.inner_text()) == (chosen, "Play")


def test_pongs_page_plays_pauses_and_scrubs(page, folder):
    visit(page, folder / "pong/report.html")
    expect(page.locator(".replay")).to_have_count(3)
    button, slider, score, canvas = (
        page.locator(".replay").last.locator(tag) for tag in ("button", "input", "output", "canvas")
    )
    button.click()
    expect(slider).not_to_have_value("0")
    button.click()
    expect(button).to_have_text("Play")
    paused = slider.input_value()
    page.wait_for_timeout(100)
    assert slider.input_value() == paused

    match = pong.play(pong.Controller(api.load(folder / "pong").champion, PONG), "follower", PONG)
    slider.fill(str(len(match.frames) - 1))
    expect(score).to_have_text("The champion {} : {} follower".format(*match.score))
    x, y = match.frames[-1, :2]
    pixel = f"canvas => [...canvas.getContext('2d').getImageData({420 + 2 * x:.0f}, {304 - 2 * y:.0f}, 1, 1).data]"
    assert canvas.evaluate(pixel) == [255] * 4


def test_tanks_page_replays_the_milestones(page, folder):
    visit(page, folder / "tanks/report.html")
    expect(page.locator("h3", has_text="fiercest")).to_contain_text([f"Generation {n}:" for n in (1, 5, 25, 26)])
    expect(page.locator(".replay output").last).to_have_text("blue: tanks 4, base 100 | red: tanks 4, base 100")

    def colour(x, y):
        script = f"canvas => [...canvas.getContext('2d').getImageData({960 + 2 * x}, {720 - 2 * y}, 1, 1).data]"
        return page.locator("canvas").last.evaluate(script)[:3]

    # Blue's base, its health bar, bare ground, and the ground in a blue tank's sight.
    assert [colour(-400, 0), colour(-380, 32), colour(-450, 300)] == [[86, 180, 233], [47, 212, 155], [20, 24, 28]]
    assert 28 < colour(-290, 300)[2] < 128


def test_replays_play_in_a_notebooks_cell(page, folder):
    run = api.load(folder / "pong")
    Path("cell.html").write_text("<meta charset=utf-8>" + run._repr_html_() + run.replays()._repr_html_(), "utf-8")
    visit(page, "cell.html")
    expect(page.locator("iframe")).to_have_count(4)
    player = page.frame_locator("iframe").first
    player.get_by_role("button", name="Play").click()
    expect(player.get_by_label("Tick")).not_to_have_value("0")
    fits = "frame => Math.abs(frame.clientHeight - frame.contentDocument.documentElement.offsetHeight) < 20"
    assert page.locator("iframe").first.evaluate(fits)
