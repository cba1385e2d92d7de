"""The folder of figures beside a page.

Users keep files of their own there, and edit ours. So each figure ends in a seal, a checksum of
its page's name, its own name and its content. Only a file whose seal holds is replaced or removed.
"""

import sys
import zlib
from pathlib import Path

from evo_blotto.runs.files import replace

FIGURES = "figures"
SEAL = b"<!-- evo-blotto "


def _sealed(content: bytes, page: str, name: str) -> bytes:
    checksum = zlib.crc32(f"{page}/{name}/".encode(errors="replace") + content)
    return content + SEAL + b"%08x -->\n" % checksum


def _is_ours(path: Path, page: str) -> bool:
    if not path.is_file() or path.is_symlink():
        return False
    found = path.read_bytes().replace(b"\r\n", b"\n")
    content, _, _ = found.rpartition(SEAL)
    return found == _sealed(content, page, path.name)


def remove_figures(folder: Path, page: str, but: frozenset[Path] = frozenset()) -> None:
    """Remove the figures that were written for the page of that name, unless they were edited."""
    for path in folder.glob("*.svg"):
        if path not in but and _is_ours(path, page):
            path.unlink()


def write_figures(folder: Path, page: str, svgs: dict[str, bytes]) -> None:
    """Write NAME.svg for each name, and remove the page's earlier figures."""
    if folder.exists() and not folder.is_dir():
        print(f"The figures were not saved, since {folder} is a file.", file=sys.stderr)
        return
    folder.mkdir(parents=True, exist_ok=True)
    written: set[Path] = set()
    for name, content in svgs.items():
        path = wanted = folder / f"{name}.svg"
        number = 1
        while path in written or (path.exists() and not _is_ours(path, page)):
            number += 1
            path = folder / f"{name}-{number}.svg"
        if path != wanted:
            print(f"{wanted} is left as it is, and the new figure is {path}.", file=sys.stderr)
        replace(path, _sealed(content.replace(b"\r\n", b"\n"), page, path.name))
        written.add(path)
    remove_figures(folder, page, but=frozenset(written))


def figures_beside(page: Path, usual_name: str) -> Path:
    """The folder for a page's figures. A page that the user has named gets one of its own."""
    return page.with_name(FIGURES if page.name == usual_name else f"{page.stem}-{FIGURES}")
