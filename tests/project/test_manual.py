"""The manual's commands and code run, and its links lead somewhere."""

import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path
from types import ModuleType

import pytest

from evo_blotto import load
from places import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
#: What is added to a line that would take minutes, or open a window.
SHORTER = {
    "experiments/mutation.py": "--seeds 2 --generations 3",
    "evolve pong": "--generations 2",
    "--algorithm roaming": "--generations 2",
    "watch": "--no-browser",
    "challenge": "--no-browser",
}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "(?:sh|python)")], ids=lambda page: page.name)
def test_a_pages_examples_run(page, cli, monkeypatch):
    monkeypatch.setattr("evo_blotto.measures.measure.FINAL_EFFORT", 1)
    monkeypatch.setattr("evo_blotto.report.live.server.LiveServer.serve_forever", lambda _: None)
    for name in ("experiments", "examples"):
        Path(name).symlink_to(ROOT / name)
    for line in "".join(blocks(page, "sh")).splitlines():
        program, *words = shlex.split(line, comments=True)
        words += [
            word
            for key, more in SHORTER.items()
            if key in line and "--generations" not in line
            for word in more.split()
        ]
        if program.endswith("python"):
            subprocess.run([sys.executable, *words], check=True)
        elif words[0] == "cluster":
            subprocess.run([sys.executable, "-m", "evo_blotto", *words], check=True)
        elif program != "make":
            assert program == "evo-blotto"
            assert cli("", *words)
    code = "\n".join(blocks(page, "python"))
    if "ProcessPoolExecutor" in code:  # Its processes must find the script's functions in a file.
        Path("script.py").write_text(code, "utf-8")
        subprocess.run([sys.executable, "script.py"], check=True)
    else:
        monkeypatch.setitem(sys.modules, "manual", module := ModuleType("manual"))
        exec(code, vars(module))
        if page.name == "tutorial.md":
            check_what_the_tutorial_promises(module)


def check_what_the_tutorial_promises(script):
    assert "went in circles" in load("runs/first").verdict()
    assert "The mixture is optimal" in load("runs/mixture").verdict()
    (pair,) = [pair for pair in script.write_up.pairs if pair["measure"] == "Population exploitability"]
    assert (pair["first"], pair["difference"] < 0, pair["p_corrected"] < 0.05) == ("usual", True, True)
    shares = sorted(zip(script.mixture.genomes.tolist(), script.mixture.probabilities))
    assert [66 * probability for _, probability in shares] == pytest.approx([10, 26, 13, 16, 1])


def test_every_experiment_is_in_the_index():
    scripts = {path.stem for path in ROOT.glob("experiments/*.py") if "@experiment" in path.read_text("utf-8")}
    assert set(re.findall(r"\((\w+)/README.md\)", (ROOT / "output/README.md").read_text("utf-8"))) == scripts


def test_links_lead_somewhere():
    for page in [*PAGES, *ROOT.glob("output/README.md"), *ROOT.glob("output/*/README.md")]:
        for target, anchor in re.findall(r"]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            if "://" in target:
                continue
            path = page.parent / target if target else page
            assert path.exists(), f"{page.name} links to {target}"
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_files_that_the_manual_names_exist():
    files = [path.as_posix() for folder in ("evo_blotto", "tests") for path in (ROOT / folder).rglob("*.py")]
    for name in re.findall(r"`(\w+/[\w/]+\.py)`", "".join(page.read_text("utf-8") for page in PAGES)):
        assert (ROOT / name).exists() or any(file.endswith(f"/{name}") for file in files), name


def test_the_reference_is_complete_and_up_to_date():
    """If it is out of date, run docs/make_api.py."""
    script = runpy.run_path(ROOT / "docs" / "make_api.py")
    gaps = []
    text = script["page"](gaps)
    assert gaps == []
    assert text == script["PAGE"].read_text("utf-8")
