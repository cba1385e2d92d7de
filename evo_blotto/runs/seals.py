"""We replace or remove only a file that is ours and unedited.

A file shows that by its seal, a checksum of its content and of its owner, such as "report".
Pages, pictures and JSON hold their seal. A CSV file has no place for it, so its seal is in a hidden
file beside it.
"""

import os
import struct
import sys
import zlib
from pathlib import Path

from evo_blotto.runs import seals
from evo_blotto.runs.files import check_writable, replace
from evo_blotto.settings import InputError

SEAL = b"<!-- evo-blotto "
MARKUP = (".html", ".htm", ".svg", ".md")
#: A PNG file ends in a chunk of this many bytes.
PNG_END = 12
FIGURES = "figures"


def check_replaceable(path: Path, owner: str) -> None:
    """Refuse a place for a file. Commands call this before their work starts."""
    check_writable(path.parent)
    if os.path.lexists(path) and not is_ours(path, owner):
        raise not_ours(path, owner)


def not_ours(path: Path, owner: str) -> InputError:
    return InputError(
        f"{path} exists, and is not an unedited file of an earlier {owner}. "
        "Move it away, or choose another place"
    )


def is_ours(path: Path, owner: str) -> bool:
    if not path.is_file() or path.is_symlink():
        return False
    found = path.read_bytes()
    suffix = path.suffix.lower()
    if suffix == ".png":
        seal_length = len(_text_chunk(_seal(b"", owner)))
        picture = found[: -PNG_END - seal_length] + found[-PNG_END:]
        return found == _sealed_png(picture, owner)
    if suffix in MARKUP:
        content, mark, rest = _unix_lines(found).rpartition(SEAL)
        return mark + rest == _seal(content, owner)
    if suffix == ".json":
        rest = _unix_lines(found).partition(b"\n")[2]
        return _unix_lines(found) == _sealed_json(b"{" + rest, owner)
    beside = _beside(path)
    return beside.is_file() and _seal(found, owner) in _unix_lines(beside.read_bytes())


def write(path: Path, content: bytes, owner: str) -> None:
    """Write a file with its seal, unless that would replace one that isn't ours."""
    check_replaceable(path, owner)
    path.parent.mkdir(parents=True, exist_ok=True)
    suffix = path.suffix.lower()
    if suffix == ".png":
        replace(path, _sealed_png(content, owner))
    elif suffix in MARKUP:
        replace(path, content + _seal(content, owner))
    elif suffix == ".json":
        replace(path, _sealed_json(content, owner))
    else:
        # Both seals hold for a moment, so that a kill never leaves the file without its own.
        old = _seal(path.read_bytes(), owner) if path.exists() else b""
        new = _seal(content, owner)
        replace(_beside(path), old + new)
        replace(path, content)
        replace(_beside(path), new)


def remove(path: Path, owner: str) -> None:
    """Remove the file if it is ours, and leave any other."""
    if is_ours(path, owner):
        path.unlink()
        _beside(path).unlink(missing_ok=True)


def _seal(content: bytes, owner: str) -> bytes:
    checksum = zlib.crc32(f"{owner}/".encode(errors="replace") + _unix_lines(content))
    return SEAL + b"%08x -->\n" % checksum


def _unix_lines(content: bytes) -> bytes:
    """Git may change a file's line ends, which is no edit."""
    return content.replace(b"\r\n", b"\n")


def _beside(path: Path) -> Path:
    return path.with_name(f".{path.name}.seal")


def _sealed_json(document: bytes, owner: str) -> bytes:
    """The seal becomes the object's first key, on a line of its own."""
    return b'{"seal": "%s",\n' % _seal(document, owner).strip() + document[1:]


def _sealed_png(picture: bytes, owner: str) -> bytes:
    return picture[:-PNG_END] + _text_chunk(_seal(picture, owner)) + picture[-PNG_END:]


def _text_chunk(text: bytes) -> bytes:
    """Return a comment as PNG holds it: its length, its type, its content and a checksum."""
    content = b"Comment\0" + text
    checksum = zlib.crc32(b"tEXt" + content)
    return struct.pack(">I", len(content)) + b"tEXt" + content + struct.pack(">I", checksum)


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
