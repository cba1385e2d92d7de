"""Run the experiments afresh, and write output/README.md from what each found.

contest.py needs files that are not part of the project, so its last results are listed as they are.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from shutil import copytree, rmtree

HERE = Path(__file__).parent
OUTPUT = HERE.parent / "output"
NAMES = ["default", "mutation", "selection", "redistribution", "signature", "convergence", "contest", "algorithms"]
NAMES += ["party_swarm", "party_evaluation", "party_mutation", "party_turns", "party_counters"]
NAMES += ["pong_bounds", "pong_cma", "pong_hall"]
NAMES += ["tanks_claims", "tanks_roaming"]
NAMES += ["dilemma_survival", "dilemma_lattice", "dilemma_machines"]
OPTIONS = {name: ["--seeds", "10"] for name in NAMES if name.startswith("pong")}
OPTIONS |= {"party_counters": ["--seeds", "5"], "algorithms": ["--seeds", "6"]}
HEAD = """# What the experiments found

A title leads to the details. `make experiments` rebuilds all but the contest.
"""


def rebuild(name):
    # In a new folder, since a finished run is never run again, and might come from older code.
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([sys.executable, HERE / f"{name}.py", "--out", scratch, *OPTIONS.get(name, [])], check=True)
        rmtree(OUTPUT / name, ignore_errors=True)
        copytree(Path(scratch, name), OUTPUT / name)


def summary(page):
    text = page.read_text("utf-8")
    title, findings = text.partition("\n")[0][2:], re.search(r"## Findings\n\n(.*?)\n\n", text, re.DOTALL)[1]
    return f"## [{title}]({page.parent.name}/README.md)\n\n{findings}\n"


if __name__ == "__main__":
    for name in sys.argv[1:] or [name for name in NAMES if name != "contest"]:
        rebuild(name)
    pages = [page for name in NAMES if (page := OUTPUT / name / "README.md").exists()]
    (OUTPUT / "README.md").write_text("\n".join([HEAD, *map(summary, pages)]), "utf-8")
