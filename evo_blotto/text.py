"""These functions read a text file that a user saved."""

from pathlib import Path

from charset_normalizer import from_path

from evo_blotto.settings import InputError

ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def small_enough(path: Path, megabytes: int) -> Path:
    if not path.is_file():
        raise InputError(f"{path} is not a file")
    if path.stat().st_size > megabytes * 2**20:
        raise InputError(f"{path} is larger than the limit of {megabytes} MB")
    return path


def read_text(path: Path) -> str:
    # With a sample of one letter, what decodes is taken.
    # Judging by the words would garble a few foreign names.
    text = from_path(path, steps=1, chunk_size=1, threshold=100, cp_isolation=ENCODINGS).best()
    if text is None:
        raise InputError(
            f"{path} is not in the encoding UTF-8, UTF-16 or Windows-1252. Save it as UTF-8"
        )
    return str(text)
