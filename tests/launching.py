"""Running a script under a launcher, with real processes."""

import os
import subprocess
import sys
import tempfile
import textwrap
from contextlib import contextmanager
from pathlib import Path

import psutil

CLUSTER, SCOOP = "evo_blotto cluster", "scoop"
HEAD = """
import os, signal, sys, time
from pathlib import Path
from scoop import futures
import scoop
from evo_blotto import parallel

def pid(seconds):
    time.sleep(seconds)
    return os.getpid()

def others(count):
    found = set()
    while len(found) < count:
        found |= set(parallel.spread(pid, [0.05] * 4)) - {os.getpid()}
    return found
"""


@contextmanager
def launched(launcher, main, top="", options="-q -n 2", head=HEAD):
    """Start a script. On leaving, check that nothing that it started is left."""
    body = textwrap.indent(textwrap.dedent(main), "    ")
    Path("script.py").write_text(f"{head}\n{textwrap.dedent(top)}\nif __name__ == '__main__':\n{body}")
    command = [sys.executable, "-m", *launcher.split(), *options.split(), "script.py"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with (
        tempfile.TemporaryDirectory() as sockets,
        subprocess.Popen(command, text=True, env=os.environ | {"TMPDIR": sockets}, **pipes) as process,
    ):
        try:
            yield process
            assert not psutil.wait_procs(started_here(), 3)[1]
            assert not os.listdir(sockets)
        finally:
            for each in started_here():
                each.kill()


def started_here():
    """The processes that run in this test's own folder."""
    others = (each for each in psutil.process_iter(["cwd"]) if each.pid != os.getpid())
    return [each for each in others if each.info["cwd"] == os.getcwd()]


def finished(launcher, *script, **options):
    with launched(launcher, *script, **options) as process:
        out, err = process.communicate(timeout=120)
    return process.returncode, out, err
