"""Long runs, killed runs, copies of an experiment, and SCOOP."""

import itertools
import json
import math
import os
import pickle
import random
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import psutil

import evo_blotto
from evo_blotto import evolve, parallel
from evo_blotto.games import blotto, pong
from evo_blotto.numerics.arrays import blocks
from evo_blotto.runs import folder
from timing import race, timed

ROOT = Path(__file__).parents[1]


def launch(workers, *script):
    command = [sys.executable, "-m", "scoop", "-n", str(workers), *map(str, script)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def workers():
    """The best of three turns, since two workers need both cores, and a virtual machine may lose one for a while."""

    def turn(count):
        with tempfile.TemporaryDirectory() as out:
            _, seconds = timed(launch, count, ROOT / "experiments/mutation.py", "--out", out)
        return [*json.loads(launch(count, __file__, "paddle_seconds")), seconds]

    jobs = ["Pong, population 128", "Pong, population 256", "mutation.py from launch to report"]
    best = np.min([[turn(count) for count in (1, 2)] for _ in range(3)], axis=0)
    for job, one, two in zip(jobs, *best):
        print(f"{job}: {one:.1f} s on one worker, {two:.1f} s on two: {one / two:.2f}×")


def start_mutation(out, core):
    """mutation.py, held to one core."""
    command = [sys.executable, ROOT / "experiments/mutation.py", "--out", out]
    quiet = dict.fromkeys(["stdout", "stderr"], subprocess.DEVNULL)
    return subprocess.Popen(command, preexec_fn=partial(os.sched_setaffinity, 0, [core]), **quiet)


def run_copies(out, count):
    processes = [start_mutation(out, core) for core in sorted(os.sched_getaffinity(0))[:count]]
    assert [process.wait() for process in processes] == [0] * count


def copies():
    """As in a job array. The best of three turns, as for `workers`."""

    def turn(count):
        with tempfile.TemporaryDirectory() as out:
            _, seconds = timed(run_copies, out, count)
            files = {path.relative_to(out): path.read_bytes() for path in Path(out).rglob("*") if path.is_file()}
        all_files.append(files)
        return seconds

    all_files = []
    one, two = np.min([[turn(count) for count in (1, 2)] for _ in range(3)], axis=0)
    assert all(files == all_files[0] for files in all_files)
    print(f"mutation.py: {one:.1f} s as one copy, {two:.1f} s as two on a core each: {one / two:.2f}×, the same files")


def finished_experiment():
    """Processor seconds on one core, from launch to write-up."""

    def cost(out):
        before = os.times()
        run_copies(out, 1)
        after = os.times()
        return after.children_user + after.children_system - before.children_user - before.children_system

    with tempfile.TemporaryDirectory() as out:
        first = cost(out)
        again = min(cost(out) for _ in range(3))
    print(f"mutation.py: {first:.1f} s the first time, and {again:.1f} s once it is finished: {again / first:.1%}")


def paddle_seconds():
    """Under SCOOP. The first, short run gives the workers time to load the kernel."""
    evolve(pong.toolbox(algorithm="ga"), 256, 5, 1)
    return [
        timed(evolve, pong.toolbox(algorithm="ga"), size, generations, 1)[1]
        for size, generations in ((128, 500), (256, 100))
    ]


def task_costs():
    """Under SCOOP: the script's own processor seconds to hand out a task and take in its result."""
    list(parallel.spread(time.sleep, [0.1] * 20))

    def cost(load, count):
        started = time.process_time()
        served = sum(parallel.spread(partial(_served, os.getpid()), [load] * count))
        return (time.process_time() - started) / served

    result = pickle.dumps(evolve(blotto.toolbox(), seed=1))
    return cost(b"", 5000), cost(bytes(10**6), 500), float(race(lambda: pickle.loads(result))[0])


def _served(root, _):
    if os.getpid() == root:
        time.sleep(0.2)
    return os.getpid() != root


def scaling():
    """An estimate: a generation is its breeding, plus the longer of the workers' share and the script's handing out."""
    task, with_megabyte, taking_in = json.loads(launch(2, __file__, "task_costs"))
    byte = (with_megabyte - task) / 1e6
    print(f"a task costs the script {task * 1e3:.2f} ms, and {byte * 1e9:.2f} ms a megabyte")
    (run,) = race(lambda: evolve(blotto.toolbox(), seed=1))
    print(f"a default Blotto run takes {run:.2f} s, and its result {taking_in * 1e3:.2f} ms to take in: ", end="")
    print(f"the script can feed {run / (task + taking_in):,.0f} workers")
    for name, make, size in (
        ("Pong", partial(pong.toolbox, algorithm="ga"), 256),
        ("Blotto", lambda: blotto.toolbox(blotto.Rules(100, 10)), 20_000),
    ):
        toolbox, spent = make(), []

        def timing(function, tasks, spent=spent):
            results, seconds = timed(list, map(function, tasks))
            spent.append(seconds)
            return results

        toolbox.register("map", timing)
        evolve(toolbox, size, 0, 1, effort=0)
        spent.clear()
        run, seconds = timed(evolve, toolbox, size, 20, 1, effort=0, measure_every=10**6)
        pairing, member = sum(spent) / 21 / math.comb(size, 2), (seconds - sum(spent)) / 21 / size
        print(f"{name}: {pairing * 1e9:,.1f} ns a pairing, and {member * 1e6:.0f} µs a member that can't be spread")
        for count in (16, 128, 1024):

            def gain(n, count=count, run=run, pairing=pairing, member=member):
                cuts = len(blocks(n, run.game.payoffs.block))
                tasks, work = math.comb(cuts + 1, 2), pairing * math.comb(n, 2)
                handing_out = tasks * (task + byte * 16 * len(run.champion) * n / cuts)
                spread = max(work / tasks * math.ceil(tasks / count), handing_out)
                return (member * n + work) / (member * n + spread)

            sizes = [n for n in (2**power for power in range(6, 20)) if n <= run.game.limits.most_size]
            least = next((f"{n:,}" for n in sizes if gain(n) >= count / 2), "none")
            print(
                f"  {count:,} workers: tasks of at least {count * task * 1e3:.0f} ms; half of them busy from", end=" "
            )
            print(f"population {least}; at most {max(map(gain, sizes)):.0f}× (estimates)")


def long_run():
    marks, me = [], psutil.Process()

    def watch(run):
        if run.last.number % 10_000 == 0:
            marks.append((time.perf_counter(), me.memory_info().rss))

    with tempfile.TemporaryDirectory() as out:
        evolve(blotto.toolbox(), 50, 100_000, 1, out, watch=watch)
        report, page = time.perf_counter() - marks[-1][0], Path(out, "report.html").stat().st_size
        _, loading = timed(evo_blotto.load, out)
    seconds, sizes = np.diff(marks, axis=0).T / 10_000
    print(f"{sizes[1:].mean():.0f} bytes a generation; ms a generation by tenths: {(1e3 * seconds).round(2).tolist()}")
    print(f"the report takes {report:.1f} s and has {page / 1e6:.1f} MB; loading the folder takes {loading:.1f} s")


def kills():
    """Every game and algorithm in turn: two kills at random moments, then the run is finished and compared."""
    from setups import SETUPS, SIZE, contents

    random.seed(1)
    folder.SECONDS = 0  # So that kills land in checkpoints too.
    killed = lost = 0
    for name in itertools.cycle(SETUPS):
        with tempfile.TemporaryDirectory() as scratch:
            warm, whole, parts = (Path(scratch, word) for word in ("warm", "whole", "parts"))
            start = partial(evolve, SETUPS[name](), SIZE, 30, 1, effort=0, report=not killed % 5)
            start(warm)
            _, seconds = timed(start, whole)
            for _ in range(2):
                if not (child := os.fork()):
                    start(parts)
                    os._exit(0)
                time.sleep(random.uniform(0, seconds / 2))
                os.kill(child, 9)
                killed += os.waitpid(child, 0)[1] == 9
            start(parts)
            lost += contents(parts) != contents(whole)
        if killed >= max(100, 2 * len(SETUPS)):
            return print(f"{killed} kills over {len(SETUPS)} setups: {lost} runs differ from an unbroken one")


BENCHMARKS = [workers, copies, finished_experiment, scaling, long_run, kills]

if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]]()))
