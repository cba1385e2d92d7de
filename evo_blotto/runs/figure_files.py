"""A page has a folder of figures. Users keep files of their own there, and edit ours."""

import os
import sys
from pathlib import Path

from evo_blotto.runs import seals

FIGURES = "figures"


def _owner(page: str, path: Path) -> str:
    """The owner includes the figure's name, so that a renamed copy counts as the user's."""
    return f"{page}/{path.name}"


def _is_taken(page: str, path: Path) -> bool:
    return os.path.lexists(path) and not seals.is_ours(path, _owner(page, path))


def remove_figures(folder: Path, page: str, but: frozenset[Path] = frozenset()) -> None:
    """Remove the figures that were written for the page of that name, unless they were edited."""
    for path in folder.glob("*.svg"):
        if path not in but:
            seals.remove(path, _owner(page, path))


def write_figures(folder: Path, page: str, svgs: dict[str, bytes]) -> dict[str, Path]:
    """Write NAME.svg for each name, remove the page's earlier figures, and return the files."""
    if folder.exists() and not folder.is_dir():
        print(f"The figures were not saved, since {folder} is a file.", file=sys.stderr)
        return {}
    written: dict[str, Path] = {}
    for name, content in svgs.items():
        path = wanted = folder / f"{name}.svg"
        number = 1
        while path in written.values() or _is_taken(page, path):
            number += 1
            path = folder / f"{name}-{number}.svg"
        if path != wanted:
            print(f"{wanted} is left as it is, and the new figure is {path}.", file=sys.stderr)
        seals.write(path, content, _owner(page, path))
        written[name] = path
    remove_figures(folder, page, but=frozenset(written.values()))
    return written


def figures_beside(page: Path, usual_name: str) -> Path:
    """Return the folder for a page's figures. A page that the user has named gets its own."""
    return page.with_name(FIGURES if page.name == usual_name else f"{page.stem}-{FIGURES}")
