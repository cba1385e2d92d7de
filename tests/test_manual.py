"""The manual's commands and code run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "(?:sh|python)")], ids=lambda page: page.name)
def test_a_pages_examples_run(page, cli, monkeypatch):
    monkeypatch.setattr("evo_blotto.runs.run.FINAL_EFFORT", 1)
    for line in "".join(blocks(page, "sh")).splitlines():
        if line.startswith("evo-blotto "):
            assert cli("", *shlex.split(line, comments=True)[1:])
    exec("\n".join(blocks(page, "python")), {"__name__": "manual"})


def test_links_lead_somewhere():
    for page in [*PAGES, *ROOT.glob("output/README.md"), *ROOT.glob("output/*/README.md")]:
        for target, anchor in re.findall(r"]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            path = page.parent / target if target else page
            assert path.exists(), f"{page.name} links to {target}"
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
