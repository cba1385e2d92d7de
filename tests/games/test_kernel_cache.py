import os
import subprocess
import sys
from pathlib import Path

KERNEL = """
from evo_blotto.numerics.compiling import compiled
from toy import rules

@compiled
def width():
    return rules.WIDTH
"""


def test_a_kernel_is_cached_until_a_file_that_it_draws_on_changes():
    def width_and_hits():
        script = "from toy.kernel import width; print(width(), len(width.stats.cache_hits))"
        return subprocess.check_output([sys.executable, "-B", "-c", script], text=True).split()

    Path("toy").mkdir()
    files = {
        "__init__": '"""A game."""',
        "kernel": KERNEL,
        "rules": "from toy.field import WIDTH",
        "field": "WIDTH = 3",
    }
    for name, source in files.items():
        Path(f"toy/{name}.py").write_text(source)
    assert [width_and_hits(), width_and_hits()] == [["3", "0"], ["3", "1"]]
    Path("toy/field.py").write_text("WIDTH = 4")
    assert width_and_hits() == ["4", "0"]


def test_a_kernel_runs_where_no_cache_can_be_written():
    Path("lone.py").write_text("from evo_blotto.numerics.compiling import compiled\n@compiled\ndef one(): return 1")
    for blocked in ("__pycache__", "home"):  # A file in a folder's place stops even root.
        Path(blocked).touch()
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(Path("home").absolute()))
    command = [sys.executable, "-c", "import lone; print(lone.one())"]
    assert subprocess.check_output(command, text=True, env=os.environ | nowhere) == "1\n"
