"""Run the experiments afresh, and write output/README.md from their questions and answers.

With names as arguments it runs only those, and with --index none. contest.py needs files that are not part of the
project, so its last results are listed as they are.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from shutil import copy, copytree

from evo_blotto.report.study.write_up import PAGE, check_place
from evo_blotto.runs import seals
from evo_blotto.runs.seals import FIGURES, remove_figures

HERE = Path(__file__).parent
OUTPUT = HERE.parent / "output"
NAMES = ["default", "mutation", "selection", "redistribution", "signature", "convergence", "contest", "algorithms"]
NAMES += ["methods", "calibration", "disengagement"]
NAMES += ["party_swarm", "party_evaluation", "party_mutation", "party_turns", "party_counters"]
NAMES += ["pong_bounds", "pong_cma", "pong_hall"]
NAMES += ["tanks_claims", "tanks_roaming"]
NAMES += ["dilemma_survival", "dilemma_lattice", "dilemma_machines", "dilemma_field", "dilemma_fixation"]
OPTIONS = {name: ["--seeds", "10"] for name in NAMES if name.startswith("pong")}
OPTIONS |= {"party_counters": ["--seeds", "5"], "algorithms": ["--seeds", "6"], "calibration": ["--seeds", "100"]}
HEAD = """# What the experiments found

Each experiment asks one question, and runs every method that it compares over several seeds. A title leads to the
details, with intervals, tests and the numbers as CSV.
[The manual](../docs/how-to/experiments.md) says how to run them again.
[The benchmarks](../docs/reference/benchmarks.md) describe the players in the folders `othello` and `slime`.

Two terms come up often. `uniform` is a fixed opponent that chooses at random. *Exploitability* is what the best reply
to a strategy earns against it, from 0 for a strategy that nothing beats to 1 for one that can be beaten every time.
"""


def rebuild(name):
    check_place(OUTPUT / name)
    # In a new folder, since a finished run is never run again, and might come from older code.
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([sys.executable, HERE / f"{name}.py", "--out", scratch, *OPTIONS.get(name, [])], check=True)
        remove_figures(OUTPUT / name / FIGURES, PAGE)
        copytree(Path(scratch, name), OUTPUT / name, dirs_exist_ok=True, copy_function=copy_safely)


def copy_safely(source, target):
    """The write-up's own files were checked before the run. A figure that is still there has been edited."""
    if Path(target).suffix == ".svg" and Path(target).exists():
        sys.exit(f"{target} has been edited. Move it away, and run this again.")
    copy(source, target)


def summary(page):
    """Its title, its question, its answer or else its findings, and its first figure."""
    folder = page.parent.name
    title, introduction, *paragraphs = page.read_text("utf-8").split("\n\n")
    question, mark, _ = " ".join(introduction.split()).partition("?")
    parts = [f"## [{title.removeprefix('# ')}]({folder}/README.md)"]
    if mark:
        parts.append(f"**{question}?**")
    heading = "## Answer" if "## Answer" in paragraphs else "## Findings"
    parts.append(paragraphs[paragraphs.index(heading) + 1])
    figure = next(paragraph for paragraph in paragraphs if paragraph.startswith("!["))
    parts.append(re.sub(r"]\(", f"]({folder}/", figure))
    return "\n\n".join(parts) + "\n"


def write_index():
    pages = [page for name in NAMES if (page := OUTPUT / name / "README.md").exists()]
    seals.write(OUTPUT / "README.md", "\n".join([HEAD, *map(summary, pages), ""]).encode(), "index")


if __name__ == "__main__":
    if sys.argv[1:] != ["--index"]:
        for name in sys.argv[1:] or [name for name in NAMES if name != "contest"]:
            rebuild(name)
    write_index()
