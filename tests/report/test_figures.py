"""Figures as files, and from Python."""

import shutil
import warnings
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure

from evo_blotto import InputError, api, evolve, load, resume
from evo_blotto.games import blotto, own
from evo_blotto.report.drawing.figures import Drawing, figure_of, fonts_for
from evo_blotto.runs.seals import write_figures
from evo_blotto.runs.setup import spell
from evo_blotto.views.blocks import Picture
from evo_blotto.views.charts import over_time
from places import TESTS
from setups import SETUPS, SIZE, contents, undercut

USUAL = ["against-fixed-opponents", "allocations-over-time", "champion-against-champion", "diversity"]
USUAL += ["exploitability", "fitness"]


def svgs(folder):
    return sorted(path.stem for path in Path(folder).glob("*.svg"))


def test_every_figure_is_a_file_whose_bytes_depend_on_the_run_alone():
    run = evolve(blotto.toolbox(), 8, 3, 1, "run")
    assert svgs("run/figures") == sorted(run.figures()) == USUAL
    assert Path("run/report.html").read_text("utf-8").count("<img") == len(USUAL)
    texts = [text.text for text in ElementTree.parse("run/figures/fitness.svg").findall(".//{*}text")]
    assert {"generation", "best", "mean"} < set(texts)
    with matplotlib.rc_context({"font.size": 30, "savefig.bbox": "tight"}):
        assert Path("run/figures/fitness.svg").read_bytes().startswith(Drawing(load("run").pictures()["fitness"]).svg())


def test_only_our_own_unedited_figures_are_replaced_or_removed(capsys):
    folder = Path("figures")
    write_figures(folder, "a.html", dict.fromkeys(["kept", "stale", "edited", "windows"], b"<svg>\n1</svg>"))
    write_figures(folder, "b.html", {"other": b"<svg/>"})
    shutil.copy(folder / "stale.svg", folder / "copy.svg")
    (folder / "edited.svg").write_bytes((folder / "edited.svg").read_bytes().replace(b"1<", b"one<"))
    (folder / "windows.svg").write_bytes((folder / "windows.svg").read_bytes().replace(b"\n", b"\r\n"))
    (folder / "mine.svg").write_text("mine")
    users = {name: contents(folder)[name] for name in ("copy.svg", "edited.svg", "mine.svg", "other.svg")}

    for _ in range(2):
        write_figures(folder, "a.html", dict.fromkeys(["kept", "edited", "mine"], b"<svg>2</svg>"))
    assert svgs(folder) == ["copy", "edited", "edited-2", "kept", "mine", "mine-2", "other"]
    assert users.items() <= contents(folder).items()
    assert (folder / "kept.svg").read_bytes().startswith(b"<svg>2")
    assert "edited.svg is left as it is" in capsys.readouterr().err


def test_an_old_folder_gets_figures_and_overwrite_takes_only_those_away(cli):
    shutil.copytree((TESTS / "format-1") / "blotto", "run")
    Path("run/figures").mkdir()
    Path("run/figures/mine.svg").write_text("mine")
    resume("run")
    assert len(svgs("run/figures")) > 6
    evolve(blotto.toolbox(), 4, 0, 1, "run", overwrite=True, report=False)
    assert svgs("run/figures") == ["mine"]

    assert cli("compare run --out paper.html --json") == {"out": "paper.html", "figures": "paper-figures", "best": None}
    assert svgs("paper-figures") == sorted(api.compare("run").figures())


@pytest.mark.parametrize("game", ["blotto-2-nash-memory", "party-1-ga", "pong-1-ga", "tanks-1-ga", "dilemma-1-grid"])
def test_every_figure_can_be_drawn_on_given_axes_and_its_lines_differ_in_more_than_hue(game):
    run = evolve(SETUPS[game](), SIZE, 1, 1, effort=0)
    for name, picture in run.pictures().items():
        figure = Figure()
        mine, given = figure.subplots(1, 2)
        assert figure_of(picture, given) is figure
        assert not mine.has_data()
        assert given.has_data() or name == "where-the-tanks-went"
        assert any(axes.has_data() for axes in figure.axes)
        if given.get_legend():
            lines = given.get_legend().get_lines()
            assert len({(line.get_linestyle(), line.get_marker()) for line in lines}) == len(lines)


def test_a_figure_holds_the_runs_numbers():
    run = evolve(blotto.toolbox(), 8, 20, 1)
    best, _ = run.figure("fitness").axes[0].lines
    assert best.get_ydata().tolist() == run.logbook.select("best")
    axes = Figure().add_subplot()
    api.compare({"first": run, "second": run}).figure("best-fitness", ax=axes)
    assert [line.get_label() for line in axes.lines] == ["first", "second"]
    with pytest.raises(InputError, match=r"no figure 'fitnes'\. There are fitness, "):
        run.figure("fitnes")


def test_a_run_without_its_script_still_has_figures():
    evolve(own.toolbox(own.Rules([(1, 5)], stakes=9), undercut), 6, 5, 1, "run", report=False)
    run = load("run")
    assert {"fitness", "against-fixed-opponents"} < set(run.figures())
    assert "<img" in run._repr_html_()


def test_a_long_line_is_a_mean_over_a_band_of_its_extremes():
    values = np.where(np.arange(5002) % 2, 3.0, 1.0)
    values[3001:] = np.nan
    picture = over_time("Title", "", {"": (np.arange(5002), values)}, "value")
    axes = figure_of(picture).axes[0]
    generations, means = axes.lines[0].get_data()
    assert (generations[0], generations[-1], means[0]) == (0, 5001, 1)
    assert set(means[1:61]) == {2} and np.isnan(means[61:]).all()
    assert set(axes.collections[0].get_paths()[0].vertices[:, 1]) == {1, 3}
    assert "smoothed" in picture.caption


def test_a_chinese_name_makes_no_warning():
    picture = over_time("Title", "", {"第一次实验": (np.arange(2), np.arange(2))}, "value")
    with warnings.catch_warnings(action="error"):
        assert "第一次实验" in Drawing(picture).svg().decode()
        if fonts_for("第一次实验"):  # Only a bitmap needs a font of this machine's.
            Drawing(picture).png()


def test_a_log_scale_and_a_new_label_are_typeset_and_a_dollar_sign_stays():
    def draw(figure):
        axes = figure.add_subplot(yscale="log", title="$5 or $6")
        axes.bar(["$a$", "b"], [1, 10**6])

    drawn = Drawing(Picture("Logarithms", "", draw)).svg().decode()
    assert (">$a$<" in drawn, ">$5 or $6<" in drawn, "mathdefault{10^{2}}$<" in drawn) == (True, True, False)

    figure = evolve(blotto.toolbox(), 8, 3, 1).figure("fitness")
    figure.axes[0].set(yscale="log", ylim=(1, 1000), xlabel=r"$\mu$")
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig("restyled.svg")
    assert "$</text>" not in Path("restyled.svg").read_text()


def test_the_rings_of_a_cycle_are_lighter_and_darker_than_any_cell():
    axes = figure_of(evolve(blotto.toolbox(), 20, 30, 1).pictures()["champion-against-champion"]).axes[0]
    to_grey = [0.3, 0.59, 0.11, 0]
    rings = [ring.get_edgecolor()[0] @ to_grey for ring in axes.collections]
    cells = axes.images[0].cmap(np.linspace(0, 1, 9)) @ to_grey
    assert min(rings) < cells.min() - 0.1 and max(rings) > cells.max() + 0.1


def test_an_operator_among_the_arguments_of_another_is_spelt_as_a_call():
    def call(name, *arguments, **keywords):
        return {"name": name, "arguments": list(arguments), "keywords": keywords}

    genes = [call("Random.randint", 0, 1), call("make.<locals>.draw")]
    cycle = call("deap.initCycle", call("deap.Bits"), genes, n=call("size", of={"name": 2}))
    assert spell(cycle) == "deap.initCycle(deap.Bits, [Random.randint(0, 1), draw], n=size(of={'name': 2}))"


def test_a_pictures_own_legend_is_kept_on_a_phone():
    def draw(figure):
        for axes, name in zip(figure.subplots(2), ("apples", "pears")):
            axes.bar([1], [1], label=name)
        figure.legend()

    narrow = Drawing(Picture("Fruit", "", draw)).narrowed().svg().decode()
    assert "apples" in narrow and "pears" in narrow
