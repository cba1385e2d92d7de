"""What a user's own experiment gets: statistics, CSV files, grids, figures and notebooks."""

import csv
import random
import re
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

from evo_blotto import InputError, evolve, load
from evo_blotto.experiment import (
    EXPLOITABILITY,
    PROGRESS,
    RESULT,
    Lab,
    Measurement,
    Metric,
    Picture,
    experiment,
    interval,
    late,
    with_interval,
)
from evo_blotto.games import blotto, own
from evo_blotto.ratings.significance import all_pairs, holm
from evo_blotto.report.study.write_up import NO_ANSWER, Study

SCORE = Metric("Score", float, +1)
QUICK = {"report": False, "effort": 0, "generations": 2}


def read_csv(path):
    return list(csv.DictReader(Path(path).read_text("utf-8").splitlines()))


@pytest.fixture
def study():
    return Study(Path("study"), "Title", "About")


def test_the_interval_is_students():
    # t(0.975, 4) = 2.776, and the standard error is the square root of 1/2.
    assert interval(np.array([1, 2, 3, 4, 5])) == pytest.approx((3, 2.776 * 0.5**0.5), abs=1e-3)


@pytest.mark.parametrize(
    ("values", "text"),
    [([13.38, 13.42], "13.4 ± 0.3"), ([2e-5, 2e-5], "0.000020 ± 0.000000"), ([1, np.nan], "1.000"), ([np.nan], "none")],
)
def test_rounding_hides_neither_a_mean_nor_its_interval(values, text):
    assert with_interval(np.array(values)) == text


def test_students_sleep_data():
    # As R's t.test(paired=TRUE) prints them. The pooled standard deviation is 1.899.
    first = np.array([0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0])
    second = np.array([1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4])
    (pair,) = all_pairs({"1": first, "2": second})
    assert pair[3:] == pytest.approx((-1.58, -2.4598858, -0.7001142, -0.8322, 0.002833, 0.002833), rel=1e-4)


def test_holms_correction():
    corrected = holm(np.array([0.01, 0.04, np.nan, 0.03, 0.005]))
    assert corrected == pytest.approx([0.03, 0.06, np.nan, 0.06, 0.02], nan_ok=True)
    assert holm(np.array([0.9, 0.6])).tolist() == [1, 1]


def test_the_pairs_file_agrees_with_scipy(study):
    results = {label: np.random.normal(shift, 1, 9) for shift, label in enumerate("abc")}
    study.compare(results, [SCORE])
    study.write_up().save()
    pairs = read_csv("study/pairs.csv")
    assert [row["first"] + row["second"] for row in pairs] == ["ab", "ac", "bc"]
    for row in pairs:
        test = stats.ttest_rel(results[row["first"]], results[row["second"]])
        assert [float(row[key]) for key in ("low", "high", "p")] == pytest.approx(
            [*test.confidence_interval(), test.pvalue]
        )
    smallest = min(pairs, key=lambda row: float(row["p"]))
    assert float(smallest["p_corrected"]) == pytest.approx(3 * float(smallest["p"]))


def test_a_gap_that_never_varies_is_clear_only_with_enough_seeds():
    for seeds in (2, 5, 6):
        (pair,) = all_pairs({"a": np.ones(seeds), "b": np.zeros(seeds)})
        assert pair.p == stats.binomtest(seeds, seeds).pvalue
        assert pair.is_clear == (seeds == 6)
    (pair,) = all_pairs({"a": np.full(9, 0.1 + 0.2), "b": np.full(9, 0.3)})
    assert (pair.difference, pair.p) == (0, 1)


def test_findings_tell_a_real_gap_from_luck(study):
    noise = np.random.normal(0, 1, (2, 20))
    (scores,) = study.compare({"good": noise[0] + 5, "twin|": noise[0][::-1] + 4.99, "bad": noise[1]}, [SCORE])
    assert re.search(
        r"“good” does best.*its lead over “twin\\\|” could be luck", study.write_up().save().read_text("utf-8")
    )
    assert scores.below("bad")
    assert scores.above("good", "bad")
    assert not scores.above("good")
    with pytest.raises(InputError, match="no variant 'god'"):
        scores.above("god")


@pytest.mark.parametrize("gap", [5, 0, -5])
def test_an_answer_falls_with_its_data(gap, study):
    (scores,) = study.score({"a": np.random.normal(gap, 1, 9), "b": np.random.normal(0, 1, 9)}, [SCORE])
    study.answer("A wins.", given=scores.above("a"))
    study.answer("That is because of this.")
    text = study.write_up().save().read_text("utf-8")
    stands = gap > 0
    assert ("A wins." in text) == ("because" in text) == stands
    assert (NO_ANSWER in text) == ("does best" in text) == (not stands)


def test_labels_stay_text_and_missing_values_stay_empty(study):
    study.compare({"=1+1": [1, np.nan, 3], "-0.5": [2, 2, 5], "<b>$a$": [np.nan] * 3}, [SCORE])
    text = study.write_up().save().read_text("utf-8")
    rows = [(row["variant"], row["seed"], row["Score"]) for row in read_csv("study/results.csv")]
    assert rows[:4] == [("'=1+1", "1", "1"), ("'=1+1", "2", ""), ("'=1+1", "3", "3"), ("-0.5", "1", "2")]
    assert [row["seeds"] for row in read_csv("study/pairs.csv")] == ["2", "0", "0"]
    assert "<b>" not in text
    assert "nan" not in text


def test_two_comparisons_keep_their_own_figures_and_columns(study):
    for scores in ([1, 2], [5, 9]):
        study.compare({"a": scores}, [SCORE])
    figures = re.findall(r"\((figures/.*\.svg)\)", study.write_up().save().read_text())
    assert len({Path("study", name).read_bytes() for name in figures}) == 2
    assert Path("study/results.csv").read_text().splitlines()[1:] == [",a,1,1,5", ",a,2,2,9"]


def test_the_page_never_shows_a_figure_that_was_edited_before(study):
    study.figure(Picture("Mine", "", lambda figure: figure.add_subplot()))
    study.write_up().save()
    Path("study/figures/mine.svg").write_text("edited")
    assert "(figures/mine-2.svg)" in study.write_up().save().read_text()
    assert Path("study/figures/mine.svg").read_text() == "edited"


def larger(first, second):
    return (sum(first) - sum(second)) / 4


def test_a_lower_bound_stays_one_in_every_table_figure_and_file(study):
    bound = Metric("Found", lambda value: Measurement(value, is_lower_bound=value > 1), -1)
    study.compare({"exact": [0.1, 0.2, 0.3], "searched": [5, 5.2, 5.1]}, [bound, SCORE])
    write_up = study.write_up()
    text = write_up.save().read_text("utf-8")
    assert "| exact | 0.200 ± 0.248 | 0.200 ± 0.248 |\n| searched | at least 5.100 ± 0.248 | 5.100 ± 0.248 |" in text
    assert ["does best" in line for line in text.splitlines() if line.startswith(("- **Found", "- **Score"))] == [
        False,
        True,
    ]
    rows = read_csv("study/results.csv")
    assert [(row["Found"], row["Found (bound)"]) for row in rows[2:4]] == [("0.3", ""), ("5", "at least")]
    pairs = read_csv("study/pairs.csv")
    assert [(row["first_bound"], row["second_bound"]) for row in pairs] == [("", "at least"), ("", "")]
    assert [axes.get_xlabel() for axes in write_up.figure().axes] == ["at least", ""]


@pytest.mark.parametrize("is_searched", [True, False])
def test_the_ready_made_metrics_know_a_search_from_an_exact_reply(is_searched):
    make = partial(own.toolbox, own.Rules([(0.0, 1.0)] * 4), larger) if is_searched else blotto.toolbox
    lab = Lab("bounds", "", Path("here"), 2, {"size": 4, "generations": 2, "report": False, "effort": 2})
    results = lab.run({"a": make})
    all_scores = lab.compare(results, [RESULT, *EXPLOITABILITY, PROGRESS])
    lab.curves(results, "exploitability", "Curve")
    assert [scores.text("a").startswith("at least") for scores in all_scores] == [is_searched] * 3 + [False]
    assert ("at least" in lab.write_up().figure("curve").axes[0].get_ylabel()) == is_searched


def test_curves_and_late_means_cope_with_empty_cells(study):
    runs = [evolve(blotto.toolbox(), 6, 4, seed) for seed in (1, 2, 3)]
    for run, cells in zip(runs, [[None, 1, 2, 3, 4], [0, None, None, None, 8], [None] * 5]):
        for row, cell in zip(run.logbook, cells):
            row["exploitability"] = cell
    study.curves({"gaps": runs[:2], "none": runs[2:]}, "exploitability", "Curve")
    with_gaps, empty = study.write_up().figure().axes[0].lines
    assert with_gaps.get_xydata().tolist() == [[1, 1.5], [2, 3], [3, 4.5], [4, 6]]
    assert not len(empty.get_xdata())
    assert list(map(late("exploitability"), runs)) == pytest.approx([3.5, 8, np.nan], nan_ok=True)


def test_identical_runs_count_once_and_bear_out_no_answer():
    def frozen(shift):
        """It ignores the run's seed."""
        toolbox = own.toolbox(own.Rules([(0.0, 1.0)] * 4), larger)
        generator = random.Random(shift)
        toolbox.register("individual", lambda: [generator.random() for _ in range(4)])
        return toolbox

    lab = Lab("same", "", Path("here"), 7, {"size": 4, "generations": 0, "report": False, "effort": 0})
    results = lab.run({"a": partial(frozen, 0), "b": partial(frozen, 1)})
    (scores,) = lab.compare(results, [PROGRESS])
    lab.answer("They differ.", given=True)
    write_up = lab.write_up()
    assert scores.mean("a") != scores.mean("b")
    assert not scores.apart("a", "b")
    assert "±" not in scores.text("a")
    assert (write_up.pairs[0]["seeds"], np.isnan(write_up.pairs[0]["p"])) == (1, True)
    assert ["repeats_a_seed" in row for row in write_up.results] == [False, *[True] * 6] * 2
    assert (write_up.markdown.count("Identical runs"), "They differ." in write_up.markdown) == (2, False)


def test_runs_that_only_end_alike_are_independent(study):
    runs = [evolve(own.toolbox(own.Rules([(0, 9)], stakes=9), larger), 10, 30, seed, effort=0) for seed in range(5)]
    (scores,) = study.score({"a": runs}, [Metric("Gene", lambda run: run.champion[0])])
    assert scores.known("a").tolist() == [9] * 5


def test_a_grid_is_one_call():
    @experiment()
    def main(lab):
        lab.grid(blotto.toolbox, {"size": [4, 6], "mutation_rate": [0, 0.5, 1]}, [PROGRESS], **QUICK)

    write_up = main(seeds=2, out="here", size=99)
    rows = read_csv("here/test_lab/results.csv")
    assert len(rows) == 2 * 3 * 2
    means = np.zeros((2, 3))
    for row in rows:
        run = load(f"here/runs/test_lab/size-{row['size']}-mutation_rate-{row['mutation_rate']}/seed-{row['seed']}")
        assert (run.setup["size"], run.setup["method"]["mutation_rate"]) == (
            int(row["size"]),
            float(row["mutation_rate"]),
        )
        assert float(row[PROGRESS.name]) == pytest.approx(run.late("vs_uniform"))
        means[int(row["size"]) // 6, int(2 * float(row["mutation_rate"]))] += run.late("vs_uniform") / 2

    axes = Figure().add_subplot()
    write_up.figure(ax=axes)
    assert (axes.get_ylabel(), axes.get_xlabel()) == ("size", "mutation_rate")
    assert np.allclose(axes.images[0].get_array(), means)
    assert len(write_up.pairs) == 15


def test_a_grid_keeps_signs_apart_and_refuses_mistakes_before_any_run():
    @experiment()
    def signs(lab):
        lab.grid(lambda tilt: blotto.toolbox(), {"tilt": [-1, 1]}, [PROGRESS], size=4, **QUICK)

    assert [row["tilt"] for row in signs(seeds=1).results] == ["-1", "1"]
    lab = Lab("mistakes", "", Path("never"), 1, {})
    for values, message in (([0, 7], "mutation_rate must be"), (0.5, "a list"), ([1, 1.0], "different")):
        with pytest.raises(InputError, match=message):
            lab.grid(blotto.toolbox, {"mutation_rate": values}, [PROGRESS])
    with pytest.raises(InputError, match="try seeds"):
        signs(seed=3)
    assert not Path("never").exists()


@pytest.mark.parametrize("plan", [{"budget": 60}, {"generations": 3}])
def test_runs_on_a_budget_are_plotted_against_matches_played(plan):
    lab = Lab("curves", "", Path("here"), 2, {"report": False, "effort": 0})
    results = {str(size): lab.run({str(size): blotto.toolbox}, size=size, **plan)[str(size)] for size in (4, 6)}
    lab.curves(results, "diversity", "Diversity")
    (axes,) = lab.write_up().figure().axes
    # A generation of four plays 6 wars, and one of six 15.
    steps = [range(6, 61, 6), range(15, 61, 15)] if "budget" in plan else [range(4)] * 2
    assert axes.get_xlabel() == ("wars played" if "budget" in plan else "generation")
    for line, expected, runs in zip(axes.get_lines(), steps, results.values(), strict=True):
        assert list(line.get_xdata()) == list(expected)
        assert line.get_ydata() == pytest.approx(np.mean([run.logbook.select("diversity") for run in runs], axis=0))


def test_a_run_gets_its_time_limit_once():
    lab = Lab("clock", "", Path("here"), 1, {"size": 4, "report": False, "effort": 0})
    (first,) = lab.run({"a": blotto.toolbox}, time_limit=0)["a"]
    (again,) = lab.run({"a": blotto.toolbox}, time_limit=2)["a"]
    assert again.last.number == first.last.number == 0


def test_runs_that_are_never_compared_have_rows_too():
    main = experiment()(lambda lab: lab.run({"one": partial(blotto.toolbox)}, size=4, **QUICK))
    assert [(row["variant"], row["seed"], row["played"]) for row in main(seeds=2).results] == [
        ("one", 1, 18),
        ("one", 2, 18),
    ]


@pytest.mark.slow
def test_an_experiment_runs_in_a_notebook():
    nbclient = pytest.importorskip("nbclient")
    from nbformat import v4

    code = """
from evo_blotto.experiment import EXPLOITABILITY, PROGRESS, RESULT, late, experiment
from evo_blotto.games import blotto, own
from evo_blotto.parallel import local

local.WORTH_STARTING = float("inf")

@experiment()
def main(lab):
    "Does it run?"
    lab.compare(lab.run({"a": blotto.toolbox}, size=4, generations=1, effort=0, report=False), [PROGRESS])

main()
"""
    notebook = v4.new_notebook(cells=[v4.new_code_cell(code)])
    nbclient.NotebookClient(notebook, timeout=200).execute()
    outputs = notebook.cells[0].outputs
    assert not [output for output in outputs if output.output_type == "stream"]
    assert "![Results](data:image/png;base64," in outputs[-1].data["text/markdown"]
    assert len(read_csv("output/does-it-run/results.csv")) == 20
