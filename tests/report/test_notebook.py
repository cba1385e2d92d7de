"""Runs in a real Jupyter kernel."""

import nbformat
import pandas
import pytest
from nbclient import NotebookClient

from evo_blotto import InputError, evolve
from evo_blotto.games import blotto
from places import ROOT

TOUR = ROOT / "examples/tour.ipynb"
SLOW_RUN = """
import time
from evo_blotto.cli.terminal import progress

with progress() as show:
    slow = evolve(blotto.toolbox(), 4, 6, 1, watch=lambda run: (time.sleep(0.1), show(run.last.number, 6, "<outer>")))
slow = evolve(blotto.toolbox(), 4, 6, 1, watch=lambda run: time.sleep(0.1))
"""


@pytest.mark.slow
def test_the_tour_runs_and_shows_verdicts_figures_replays_and_progress():
    notebook = nbformat.read(TOUR, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    notebook.cells.append(nbformat.v4.new_code_cell(SLOW_RUN))
    NotebookClient(notebook, timeout=600).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    pages = [output.data.get("text/html", "") for output in outputs if "data" in output]
    assert any("went in circles" in page and "<img" in page for page in pages)
    assert any("<iframe" in page for page in pages)
    assert any('class="dataframe"' in page for page in pages)
    assert sum("image/png" in output.get("data", {}) for output in outputs) >= 2
    # Each bar is one output, drawn anew in place. A run's own is gone once the run ends.
    bars = [output.data["text/html"] for output in notebook.cells[-1].outputs]
    assert bars == ['<progress value="6" max="6"></progress> &lt;outer&gt;', ""]


def test_a_data_frame_is_what_the_folder_holds():
    run = evolve(blotto.toolbox(blotto.Rules(enemy_soldiers=18)), 4, 3, 1, "run", measure_every=2, report=False)
    numbers = run.to_pandas().select_dtypes("number")
    pandas.testing.assert_frame_equal(numbers, pandas.read_csv("run/logbook.csv").select_dtypes("number"))
    champions = run.to_pandas("champions")
    champions["strategy"] = champions["strategy"].map(str)
    pandas.testing.assert_frame_equal(champions, pandas.read_csv("run/champions.csv"), check_dtype=False)
    with pytest.raises(InputError, match="no replays"):
        run.replays()
