"""Both launchers, with real processes. two_hosts.sh tries them over ssh."""

import os
import signal
import socket
import stat
from pathlib import Path

import pytest

from evo_blotto import load
from evo_blotto.parallel.pool import Job, WorkerPool, join, serve
from evo_blotto.parallel.seating import seats
from launching import CLUSTER, SCOOP, finished, launched, started_here

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("launcher", [CLUSTER, SCOOP])
def test_the_scripts_code_comes_back_and_no_port_is_open(launcher):
    main = """
    from threadpoolctl import threadpool_info
    import numpy
    print(len(set(futures.map(pid, [0.1] * 9))), parallel.threads(), threadpool_info()[0]["num_threads"])
    sys.exit(int(input()))
    """
    with launched(launcher, main, options="--hosts localhost localhost localhost") as process:
        assert process.stdout.readline() == "3 1 1\n"
        assert [c for each in started_here() for c in each.net_connections("inet")] == []
        paths = {Path(c.laddr) for each in started_here() for c in each.net_connections("unix") if c.laddr}
        assert sorted(path.name for path in paths) == ["news", "pool", "tasks"]
        assert {stat.S_IMODE(path.parent.stat().st_mode) for path in paths} == {0o700}
        assert process.communicate("7", timeout=60) == ("", f"Started 3 workers: 3 on {socket.gethostname()}.\n")
    assert process.returncode == 7


@pytest.mark.parametrize("timeout", [None, 5])
def test_a_flaky_simulator_plays_on_all_workers(timeout):
    top = """
    import random
    from evo_blotto import evolve
    from evo_blotto.games import own

    def play(first, second):
        time.sleep(0.02)
        with open("calls", "a") as file:
            print(os.getpid(), file=file)
        return first[0] - second[0] if random.SystemRandom().random() < 0.8 else None
    """
    main = f"""
    flaky = dict(repeatable=False, timeout={timeout}, on_failure="skip", measure_budget=0)
    row = evolve(own.toolbox(own.Rules([(0.0, 1.0)]), play), 8, 3, 1, **flaky).logbook[-1]
    print(row["played"], row["failed"])
    """
    code, out, _ = finished(SCOOP, main, top)
    played, failed = map(int, out.split())
    calls = Path("calls").read_text().split()
    assert (code, len(calls), len(set(calls))) == (0, played, 2)
    assert 0.1 < failed / played < 0.35


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
def test_another_user_cannot_connect():
    def connects(user, path):
        os.seteuid(user)
        try:
            with socket.socket(socket.AF_UNIX) as client:
                return client.connect_ex(str(path)) == 0
        finally:
            os.seteuid(0)

    with launched(SCOOP, "print(os.environ['TMPDIR'])\ninput()") as process:
        shared = Path(process.stdout.readline().strip())
        shared.chmod(0o1777)  # Like /tmp.
        paths = list(shared.glob("*/*"))
        for path in paths:
            path.chmod(0o777)  # As under a careless umask.
        assert [(connects(0, path), connects(65534, path)) for path in paths] == [(True, False)] * 3
        assert process.communicate("\n", timeout=60) == ("", "")


@pytest.mark.parametrize(
    ("fake", "message"),
    [
        ("s/\\(evo-blotto.: .\\)[0-9.]*/\\19.9/", "node2 has evo-blotto 9.9, but the launcher has"),
        ("s/\\(Python.: .\\)[0-9.]*/\\13.99/", "node2 has Python 3.99, but localhost has"),
    ],
)
def test_a_host_with_another_version_is_refused_by_name(fake, message):
    """This ssh runs the command here, and edits what it reports."""
    Path("ssh").write_text(f"#!/bin/sh\nfor line; do :; done\necho Welcome\nsh -c \"$line\" | sed -u '{fake}'\n")
    Path("ssh").chmod(0o755)
    code, out, err = finished(SCOOP, "print('ran')", options="--ssh-executable ./ssh --hosts localhost node2 -n 2")
    assert (code, out) == (2, "")
    assert message in err


@pytest.mark.parametrize("spread", ["futures.map", "parallel.spread"])
def test_a_workers_traceback_is_shown(spread):
    top = "def divide(x):\n    time.sleep(0.1)\n    return x / scoop.IS_ORIGIN"
    code, _, err = finished(SCOOP, f"list({spread}(divide, range(9)))", top)
    assert code == 1
    assert "return x / scoop.IS_ORIGIN" in err.partition("On worker")[2]


@pytest.mark.parametrize(
    ("top", "options", "message"),
    [
        ("assert scoop.IS_ORIGIN, 'no such module'", "-n 2", "no such module"),
        ("", "--ssh-executable false --hosts localhost elsewhere", "elsewhere didn't start"),
        ("parallel.workers()", "-n 2", "put its work under"),
    ],
)
def test_a_worker_that_does_not_start_is_named(top, options, message):
    code, out, err = finished(CLUSTER, "print('ran')", top, options=options)
    assert (code, out) == (1, "")
    assert message in err
    assert "didn't start" in err


def test_the_work_of_killed_workers_is_redone():
    top = """
    def square(task):
        x, victim = task
        if pid(0.05) == victim:
            if not os.fork():  # A child must not keep the dead worker's connection open.
                while not Path("done").exists(): time.sleep(0.05)
                os._exit(0)
            os.kill(victim, signal.SIGKILL)
        return x * x
    """
    main = """
    idle, busy = others(2)
    os.kill(idle, signal.SIGKILL)
    print(list(parallel.spread(square, [(x, busy) for x in range(6)])))
    Path("done").touch()
    """
    code, out, err = finished(SCOOP, main, top, options="-n 3")
    assert (code, out) == (0, "[0, 1, 4, 9, 16, 25]\n")
    assert err.count("is gone") == 2


def test_workers_that_die_together_are_not_laid_to_one_task():
    main = """
    for idle in others(4):
        os.kill(idle, signal.SIGKILL)
    print(len(list(parallel.spread(pid, [0.3] * 2))))
    """
    assert finished(CLUSTER, main, options="-n 5")[:2] == (0, "2\n")


def test_a_scripts_own_futures_work():
    top = """
    class Box:
        def __init__(self, x):
            self.x = sum(futures.map(abs, [x, -x])) + 0 * pid(0.05)
    """
    main = """
    scoop.shared.setConst(step=3)
    print([box.x for box in futures.map(Box, range(4))])
    print(list(futures.map(lambda x: x + scoop.shared.getConst("step", 10), range(4))))
    """
    assert finished(SCOOP, main, top) == (0, "[0, 2, 4, 6]\n[3, 4, 5, 6]\n", "")


@pytest.mark.parametrize("launcher", [CLUSTER, SCOOP])
def test_workers_start_without_load_module_as_on_python_3_15(launcher, monkeypatch):
    Path("site").mkdir()
    Path("site/sitecustomize.py").write_text(
        "import importlib.abc\n"  # Before 3.15, it reads the method as it loads.
        "from importlib.machinery import SourceFileLoader\n"
        "for kind in SourceFileLoader.__mro__:\n"
        "    if 'load_module' in vars(kind):\n"
        "        del kind.load_module\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(Path("site").absolute()), prepend=os.pathsep)
    top = """
    assert not hasattr(__import__("importlib").machinery.SourceFileLoader, "load_module")
    assert Path(sys.modules[__name__].__file__).name == "script.py"
    """
    main = "print(len(others(1)), len(set(futures.map(pid, [0.1] * 9))))"
    assert finished(launcher, main, top) == (0, "1 2\n", "")


def test_a_scripts_own_futures_end_with_a_message_when_a_worker_is_killed():
    top = "def die(x):\n    return pid(0.1) if scoop.IS_ORIGIN else os.kill(os.getpid(), signal.SIGKILL)"
    code, _, err = finished(SCOOP, "while True: list(futures.map(die, range(10)))", top)
    assert code == 1
    assert "To go on" in err


def test_a_task_that_kills_every_worker_is_given_up(monkeypatch):
    def die(_):
        raise OSError

    monkeypatch.setattr("evo_blotto.parallel.pool.answer", die)
    pool, job = WorkerPool("pool", lambda name: None), Job(abs, 1)
    pool.waiting.put(job)
    for _ in range(3):
        assert not job.done()
        serve(join("pool"))
    assert "3 workers died on the same task" in str(job.exception(30))


def test_a_slow_task_runs_once():
    """It even holds the GIL. SCOOP's own queue would ask after it every two seconds, and run it again."""
    top = """
    def slow(name):
        with open("ran", "a") as log:
            log.write(name)
        import ctypes
        ctypes.PyDLL(None).sleep(0 if scoop.IS_ORIGIN else 3)
        return pid(0.2)
    """
    code, out, err = finished(SCOOP, "others(1)\nprint(len(set(parallel.spread(slow, 'ab'))))", top)
    assert (code, out, sorted(Path("ran").read_text())) == (0, "2\n", ["a", "b"])
    assert "is gone" not in err


def test_workers_see_what_the_main_block_set():
    main = """
    STEP = 2
    done = list(parallel.spread(lambda x: (x * STEP, pid(0.2)), range(4)))
    print([value for value, _ in done], len({worker for _, worker in done}))
    """
    assert finished(CLUSTER, main, "STEP = 1")[:2] == (0, "[0, 2, 4, 6] 2\n")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_to_the_launcher_saves_the_run_and_leaves_no_process(stop):
    main = """
    from evo_blotto import evolve
    from evo_blotto.games import blotto
    evolve(blotto.toolbox(), 8, 10**6, 1, "run", watch=lambda run: run.last.number == 5 and print(flush=True))
    """
    with launched(CLUSTER, main) as process:
        process.stdout.readline()
        process.send_signal(stop)
        _, err = process.communicate(timeout=60)
    assert process.returncode == (-stop if stop == signal.SIGKILL else 128 + stop)
    assert "Traceback" not in err
    assert ("To go on" in err) == (stop != signal.SIGKILL)
    assert load("run").last.number >= 5


def test_ctrl_c_is_quiet_while_a_script_waits_for_its_own_futures():
    top = "def hold(_):\n    return pid(0.1) if scoop.IS_ORIGIN else pid(1) and print(flush=True) or pid(100)"
    with launched(CLUSTER, "while True: list(futures.map(hold, range(2)))", top) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        _, err = process.communicate(timeout=60)
    assert (process.returncode, err) == (130, "Stopping. To go on, give the same command again.\n")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "needs a script"),
        ("missing.py", "no script missing.py"),
        *((f"-n {n} script.py", "-n must be") for n in ("0", "-1", "nan", "1e9")),
        ("-n 4000 script.py", "at most"),
        ("-b 2 script.py", "argument -b"),
        ("--profile script.py", "only SCOOP's own launcher"),
        ("--fast script.py", "no option --fast"),
        ("--hosts a;b script.py", "no host's name"),
        *((f"--hosts n[{bad}] script.py", "rising ranges") for bad in ("2-1", "a", "", "1-999999999")),
        ("--hosts n[1-99][1-99] script.py", "more than 4,096"),
        ("--hosts n[1 script.py", "no host's name"),
        ("--hostfile script.py script.py", "names no host"),
    ],
)
def test_bad_options_are_refused(line, message, cli, monkeypatch):
    # The launcher ends with signals ignored, which here would outlast the test.
    monkeypatch.setattr("evo_blotto.parallel.launcher._on_signals", lambda handler: None)
    Path("script.py").touch()
    assert message in cli(f"cluster {line}", code=2)


def test_a_host_file_as_people_write_it(cli, monkeypatch):
    plans = []
    monkeypatch.setattr("evo_blotto.parallel.launcher.launch", plans.append)
    Path("script.py").touch()
    Path("hosts").write_text("\ufeff# Our lab\r\nnode1\t2\r\n\r\nme@node2 slots=1  # old\r\nnode3\r\n", "utf-8")
    cli("cluster --hostfile hosts -n 7 script.py -n 9 --help")
    assert plans[0].offers == [("node1", 2), ("me@node2", 1), ("node3", None)]
    seated = seats(plans[0].offers, plans[0].wanted, {"node3": 3})
    assert seated == ["node1", "node1", "me@node2", "node3", "node3", "node3", "node1"]
    assert plans[0].script == ["script.py", "-n", "9", "--help"]


def test_on_windows_the_launcher_says_what_to_do(cli, monkeypatch):
    monkeypatch.delattr(signal, "SIGHUP")
    assert "Run the script with python alone" in cli("cluster script.py", code=2)
