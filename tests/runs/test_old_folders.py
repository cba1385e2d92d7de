"""Folders that earlier releases wrote, for every kind of genome and algorithm. Never write them again."""

import tarfile
from contextlib import nullcontext
from pathlib import Path

import old_scripts
import pytest

from evo_blotto import load
from evo_blotto.runs.continuing import asked_for
from setups import SETUPS

ARCHIVES = Path(old_scripts.__file__).parent / "format-1"
#: These may go on differently from an unbroken run, for reasons that the changelog gives under 0.7.0.
BRED_OTHERWISE = ("-es", "fictitious-play", "own-class", "nash-memory", "sparring", "dilemma-1-ga", "dilemma-1-hall")


def recorded():
    for archive in sorted(ARCHIVES.glob("*.tar.xz")):
        with tarfile.open(archive) as files:
            names = [Path(name).parent.name for name in files.getnames() if name.endswith("setup.json")]
        for name in sorted(names):
            marks = [pytest.mark.slow] if name in SETUPS else []
            yield pytest.param(archive, name, id=f"{archive.name[:7]}-{name}", marks=marks)


@pytest.mark.parametrize(("archive", "name"), list(recorded()))
def test_an_old_folder_opens_and_goes_on(archive, name, capsys):
    with tarfile.open(archive) as files:
        files.extractall(".", [each for each in files if name in Path(each.name).parts], filter="data")
    before = Path(name, "logbook.csv").read_bytes()
    assert load(name).last.number == 6
    is_bred_alike = archive.name.startswith("bab3398") and not any(part in name for part in BRED_OTHERWISE)
    # Where this release breeds a script's run differently, it goes on only as `resume` asks it to.
    with nullcontext() if is_bred_alike else asked_for():
        continued = old_scripts.run(name, 8, name)
    assert continued.last.number == load(name).last.number == 8
    assert Path(name, "logbook.csv").read_bytes().startswith(before)
    if is_bred_alike:
        assert "differs" not in capsys.readouterr().err
        assert continued.logged_champions == old_scripts.run(name, 8, "unbroken").logged_champions
