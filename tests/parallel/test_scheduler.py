"""A scheduler's job, by the variables that its manual documents. one_node_slurm.sh tries a real one."""

import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from evo_blotto import evolve, load, parallel
from evo_blotto.games import blotto
from evo_blotto.parallel import scheduler, seating, stopping
from launching import CLUSTER, finished
from setups import contents

SLURM = "SLURM_JOB_NODELIST=n7 SLURMD_NODENAME=n7 SLURM_SUBMIT_HOST=login "
PBS = "PBS_ENVIRONMENT=PBS_BATCH PBS_NODEFILE=nodes "


@pytest.fixture
def job(monkeypatch):
    """Enter a job on a machine of 64 cores."""
    monkeypatch.setattr(parallel, "_usable_cores", lambda: 64)
    monkeypatch.setattr(parallel, "_limit_numeric_libraries", lambda _: None)

    def enter(variables, node_file=""):
        Path("nodes").write_text(node_file)
        scheduler._lines.cache_clear()
        for variable in variables.split():
            monkeypatch.setenv(*variable.split("="))

    return enter


@pytest.mark.parametrize(
    ("variables", "node_file", "cores", "offers"),
    [
        ("", "", 64, {"localhost": 64}),
        (
            SLURM + "SLURM_TASKS_PER_NODE=1 SLURM_JOB_CPUS_PER_NODE=16 SLURM_CPUS_ON_NODE=16",
            "",
            16,
            {"localhost": 16},
        ),
        ("SLURM_NODELIST=n7 SLURM_TASKS_PER_NODE=1 SLURM_CPUS_PER_TASK=16", "", 16, {"localhost": 16}),
        (
            "SLURM_JOB_NODELIST=n[08-09],gpu SLURMD_NODENAME=n08 SLURM_JOB_CPUS_PER_NODE=8(x2),3 SLURM_CPUS_ON_NODE=8",
            "",
            8,
            {"localhost": 8, "n09": 8, "gpu": 3},
        ),
        (
            SLURM + "SLURM_JOB_CPUS_PER_NODE=16 SLURM_CPUS_ON_NODE=16 SLURM_STEP_TASKS_PER_NODE=4 SLURM_NODEID=0",
            "",
            4,
            {"localhost": 16},
        ),
        ("SLURM_JOB_NODELIST=n7 SLURM_SUBMIT_HOST=login SLURM_JOB_CPUS_PER_NODE=4", "", 64, {"n7": 4}),
        (PBS, "n7.example.org\n" * 3 + "n8.example.org\n", 3, {"localhost": 3, "n8.example.org": 1}),
        (PBS + "NCPUS=16", "n7.example.org\n", 16, {"localhost": 16}),
        ("PBS_ENVIRONMENT=PBS_BATCH PBS_NODEFILE=unmounted NCPUS=5", "", 5, {"localhost": 5}),
        ("PE_HOSTFILE=nodes NSLOTS=9", "n7.org 2 a.q -\nn8 4 a.q -\nn7.org 3 b.q -\n", 5, {"localhost": 5, "n8": 4}),
        ("NSLOTS=1", "", 1, {"localhost": 1}),
    ],
    ids=[
        "none",
        "-c16",
        "few variables",
        "-N3",
        "srun",
        "salloc",
        "Torque",
        "PBS Pro",
        "container",
        "SGE",
        "SGE alone",
    ],
)
def test_a_job_gives_its_cores(variables, node_file, cores, offers, job):
    job(variables, node_file)
    assert parallel.cores() == parallel.threads() == cores
    assert seating.default_offers() == list(offers.items())


def test_threads_and_workers_keep_to_the_job(job):
    job("SLURM_CPUS_ON_NODE=3")
    for asked, given in ((None, 3), (2, 2), (40, 3)):
        with parallel.on_threads(asked), parallel.on_local_processes(asked):
            assert (parallel.threads(), parallel.local_processes().count) == (given, given)


def test_lists_of_hosts_need_no_job_and_no_scontrol():
    assert scheduler.host_names("a,r[1-2]n[09-10,7]") == ["a", "r1n09", "r1n10", "r1n7", "r2n09", "r2n10", "r2n7"]
    assert seating.listed_offers(["node[1-2]", "node1"]) == [("node1", 1), ("node2", 1), ("node1", 1)]


def test_a_bare_line_offers_all_cores_or_the_jobs(job):
    job("SLURM_JOB_NODELIST=n[1-2] SLURM_JOB_CPUS_PER_NODE=5,6")
    lines = "n[1-2]\nother\ntwice\ntwice\n"
    assert seating.offers_in(lines) == [("n1", 5), ("n2", 6), ("other", None), ("twice", 1), ("twice", 1)]


@pytest.mark.slow
def test_a_job_on_one_node_needs_neither_ssh_nor_scontrol(job, monkeypatch):
    job(SLURM + "SLURM_TASKS_PER_NODE=1 SLURM_JOB_CPUS_PER_NODE=3 SLURM_CPUS_ON_NODE=3")
    monkeypatch.setenv("PATH", "bin")
    Path("bin").mkdir()
    Path("bin/sh").symlink_to("/bin/sh")
    Path("bin/env").symlink_to("/usr/bin/env")
    said = f"Started 3 workers: 3 on {socket.gethostname()}.\n"
    assert finished(CLUSTER, "print(len(others(2)))", options="") == (0, "2\n", said)


@pytest.mark.slow
def test_scoops_source_is_compiled_without_a_warning():
    code = "import evo_blotto.parallel, scoop.utils"
    command = [sys.executable, "-Walways", "-B", "-Xpycache_prefix=none", "-c"]
    assert b"invalid escape" in subprocess.run([*command, "import scoop.utils"], capture_output=True).stderr
    assert b"invalid escape" not in subprocess.run([*command, code], capture_output=True, check=True).stderr


def plainly():
    signal.raise_signal(signal.SIGTERM)


def swallowed():
    try:
        plainly()
    except SystemExit:
        plainly()  # A second signal changes nothing.


def wrapped():
    try:
        plainly()
    except SystemExit:
        raise SystemError from None


@pytest.mark.parametrize("terminate", [plainly, swallowed, wrapped])
def test_sigterm_saves_a_run_which_goes_on_to_the_same_bytes(terminate):
    def start(out, **options):
        return evolve(blotto.toolbox(), 8, 12, 1, out, effort=0, report=False, **options)

    with pytest.raises(SystemExit) as stop:
        start("parts", watch=lambda run: run.last.number == 5 and terminate())
    assert (stop.value.code, load("parts").last.number) == (143, 5)
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    start("parts")
    start("whole")
    assert contents(Path("parts")) == contents(Path("whole"))


def test_a_scripts_own_handler_stays():
    heard = []
    before = signal.signal(signal.SIGTERM, lambda *_: heard.append(True))
    try:
        with stopping.saved_on_sigterm(""):
            plainly()
        plainly()
    finally:
        signal.signal(signal.SIGTERM, before)
    assert heard == [True, True]
