"""Reading a text file that a user saved."""

from pathlib import Path

from charset_normalizer import from_bytes

from evo_blotto.settings import InputError


def small_enough(path: Path, megabytes: int) -> Path:
    if not path.is_file():
        raise InputError(f"{path} is not a file")
    if path.stat().st_size > megabytes << 20:
        raise InputError(f"{path} is larger than the limit of {megabytes} MB")
    return path


def read_text(path: Path) -> str:
    return str(from_bytes(path.read_bytes(), threshold=1, cp_isolation=["utf_8", "utf_16", "cp1252"]).best() or "")
