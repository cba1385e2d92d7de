"""Whole commands, from the start of Python to its exit, with the kernels already compiled."""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from timing import race

PLAIN_SCRIPT = """
import sys
sys.path.append({folder!r})
import matplotlib.pyplot as plt
import plain
plt.plot(plain.deap_script({soldiers}, {battles}, 200, {size}).select("best"))
plt.savefig("fitness.png")
"""
#: Each command has a small and a large input. FIELD and RUN stand for a file and a folder of that size.
OTHERS = [
    ("--help", "evolve --help"),
    ("play blotto 8,1,6,5 9,1,0,10", "play blotto uniform even --soldiers 100 --battles 10 --matches 1000000"),
    ("play pong follower predictor", "play tanks scripted flanking --map new --matches 2000"),
    ("tournament blotto uniform even 7,7,6,0", "tournament dilemma --matches 1000"),
    ("solve --soldiers 12 --battles 3", "solve --soldiers 40 --battles 5"),
    ("rank FIELD-100", "rank FIELD-100000"),
    ("counter FIELD-100", "counter FIELD-3000"),
    ("compare RUN-20 RUN-21", "compare RUN-20000 RUN-20001"),
    ("resume RUN-20", "resume RUN-20000"),
    ("evolve party", "evolve party --generations 2000"),
    ("evolve dilemma", "evolve tanks"),
]


def python(*arguments):
    with TemporaryDirectory() as folder:
        subprocess.run([sys.executable, *map(str, arguments)], cwd=folder, check=True, capture_output=True)


def evolve_command():
    for soldiers, battles, size in ((20, 4, 50), (100, 10, 200)):
        line = f"-m evo_blotto evolve --soldiers {soldiers} --battles {battles} --size {size}"
        script = PLAIN_SCRIPT.format(folder=str(Path(__file__).parent), soldiers=soldiers, battles=battles, size=size)
        ours, theirs = race(partial(python, *line.split()), partial(python, "-c", script), repeats=3)
        print(f"{soldiers}/{battles}, size {size}: {ours:.2f} s, a plain script {theirs:.2f} s: {ours / theirs:.2f}×")


def made(word, folder):
    """Return the word, or the path of the input that it stands for."""
    kind, _, count = word.partition("-")
    path = Path(folder, word + (".csv" if kind == "FIELD" else ""))
    if kind == "FIELD":
        entries = np.random.default_rng(1).multinomial(100, [0.1] * 10, int(count))
        path.write_text("".join(f"Team {row},{','.join(map(str, entry))}\n" for row, entry in enumerate(entries)))
    elif kind == "RUN" and not path.exists():
        python("-m", "evo_blotto", "evolve", "--generations", count, "--out", path)
    return path if kind in ("FIELD", "RUN") else word


def other_commands():
    with TemporaryDirectory() as folder:
        for line in np.ravel(OTHERS):
            words = [made(word, folder) for word in line.split()]
            (seconds,) = race(partial(python, "-m", "evo_blotto", *words), repeats=1)
            print(f"{seconds:5.1f} s  {line}", flush=True)


BENCHMARKS = [evolve_command, other_commands]
