"""Reading a text file that a user saved."""

from pathlib import Path

from charset_normalizer import from_bytes

from evo_blotto.settings import InputError

#: The first that fits is taken. Judging by the words would garble a few foreign names among many numbers.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def small_enough(path: Path, megabytes: int) -> Path:
    if not path.is_file():
        raise InputError(f"{path} is not a file")
    if path.stat().st_size > megabytes << 20:
        raise InputError(f"{path} is larger than the limit of {megabytes} MB")
    return path


def read_text(path: Path) -> str:
    readings = from_bytes(path.read_bytes(), threshold=100, cp_isolation=ENCODINGS)
    return str(min(readings, key=lambda reading: ENCODINGS.index(reading.encoding), default=""))
