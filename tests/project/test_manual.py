"""The manual's commands and code run, and its links lead somewhere."""

import ast
import inspect
import os
import re
import shlex
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

import pytest

from evo_blotto import extend, load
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
PACKAGES = ["evo_blotto", "evo_blotto.extend", "evo_blotto.experiment"]
PACKAGES += [f"evo_blotto.games.{game}" for game in ("blotto", "party", "pong", "tanks", "dilemma", "own")]
PACKAGES += ["evo_blotto.adapters.openspiel", "evo_blotto.adapters.pettingzoo"]
#: A game exports these for the commands alone.
FOR_COMMANDS = {"Challenge", "LiveGame", "Referee", "NOTATION", "COMMANDS"}
EARLIER_HOMES = {
    "core.game": "Game",
    "core.individual": "assign genomes",
    "core.memory": "State",
    "core.pieces": "Evaluation Breeding MEASURING ZERO_SUM REAL_GENES",
    "engine.matches": "meet in_pairs points_against payoff_columns against_mixture",
    "engine.registry": "SCHEMES",
    "engine.variation": "select offspring",
    "measures.measure": "Measure",
    "measures.registry": "MEASURES",
    "settings": "Setting Settings whole",
    "views.blocks": "Finding",
    "views.charts": "over_time",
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
    if "Client(" in code:  # Its processes must find the script's functions in a file.
        Path("script.py").write_text(code, "utf-8")
        subprocess.run([sys.executable, "script.py", "--seeds", "2"], check=True)
    else:
        monkeypatch.setitem(sys.modules, "manual", module := ModuleType("manual"))
        module.__file__ = os.path.abspath("manual.py")  # Workers then get its functions, as they do a script's.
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


def exported(module):
    """Return its `__all__`, or else the public functions that it defines."""
    functions = inspect.getmembers(module, inspect.isfunction)
    own = [name for name, each in functions if each.__module__ == module.__name__ and not name.startswith("_")]
    return set(getattr(module, "__all__", own)) - FOR_COMMANDS


def imported_names():
    scripts = [*ROOT.glob("experiments/*.py"), *ROOT.glob("examples/*.py")]
    sources = [path.read_text("utf-8") for path in scripts if path.name != "rebuild.py"]  # That one is no model.
    for source in sources + [code for page in PAGES for code in blocks(page, "python")]:
        for line in ast.walk(ast.parse(source)):
            if isinstance(line, ast.ImportFrom) and line.module.startswith("evo_blotto"):
                yield from (f"{line.module}.{alias.name}" for alias in line.names)


def named(path):
    module, _, name = path.rpartition(".")
    return getattr(import_module(module), name, None) or import_module(path)


def test_the_reference_has_every_public_name():
    listed = re.findall(r"^::: (.*)", (ROOT / "docs/reference/api.md").read_text("utf-8"), re.MULTILINE)
    things = list(map(named, listed))
    public = set(imported_names())
    for package in map(import_module, PACKAGES):
        public |= {f"{package.__name__}.{name}" for name in exported(package)}
    missing = [path for path in public if not any(named(path) is thing for thing in things)]
    assert [path for path in missing if not inspect.ismodule(named(path))] == []
    assert [path for path, thing in zip(listed, things) if callable(thing) and not thing.__doc__] == []


def test_the_members_in_the_reference_exist():
    """mkdocstrings leaves out in silence a member that it doesn't find."""
    page = (ROOT / "docs/reference/api.md").read_text("utf-8")
    for path, members in re.findall(r"::: (.*)\n +options:\n +members:.*\[(.*)]", page):
        known = {*dir(named(path)), *inspect.get_annotations(named(path))}
        assert set(members.split(", ")) - known == set()


@pytest.mark.parametrize(("module", "names"), EARLIER_HOMES.items())
def test_what_earlier_manuals_imported_is_still_there(module, names):
    for name in names.split():
        assert named(f"evo_blotto.{module}.{name}") is getattr(extend, name)
