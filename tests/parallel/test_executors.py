"""Any executor of concurrent.futures, such as Dask's, can play a run's matches or make an experiment's runs."""

import random
import sys
import time
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest

from evo_blotto import InputError, evolve
from evo_blotto.core.seeds import seeded
from evo_blotto.experiment import Lab
from evo_blotto.games import blotto, own
from evo_blotto.parallel.parcel import _in_place_of_imports

DASK = pytest.param("dask", marks=pytest.mark.slow)


def noisy_lead(first, second):
    return (first[0] - second[0] + random.randint(-5, 5)) / 110


def noisy_game():
    return own.toolbox(own.Rules([(0, 99)], luck=1), noisy_lead)


@pytest.fixture(scope="module", params=["threads", DASK])
def executor(request):
    if request.param == "threads":
        with ThreadPoolExecutor(3) as threads:
            yield threads
        return
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": "127.0.0.1:0"}
    with distributed.Client(n_workers=2, threads_per_worker=2, **local) as client:
        yield client.get_executor()


@pytest.mark.parametrize(("size", "keywords"), [(60, {}), (4, {"retries": 1, "measure_budget": 0})])
def test_its_map_gives_the_same_run(executor, size, keywords):
    toolbox = noisy_game()
    toolbox.register("map", executor.map)
    assert evolve(toolbox, size, 3, 1, **keywords).logbook == evolve(noisy_game(), size, 3, 1, **keywords).logbook


@pytest.mark.parametrize("executor", [DASK], indirect=True)
def test_what_dask_cannot_do_is_refused_with_its_cause(executor):
    unsendable = (number for number in [0])
    toolbox = own.toolbox(own.Rules([(0, 99)]), lambda first, second: next(unsendable, 0))
    toolbox.register("map", executor.map)
    with pytest.raises(InputError, match="generator"):
        evolve(toolbox, 4, 1, 1)
    toolbox.register("map", pytest.importorskip("distributed").get_client().map)
    with pytest.raises(InputError, match="get_executor"):
        evolve(toolbox, 4, 1, 1)


def test_its_own_threads_leave_the_generators_alone(executor):
    """A worker of Dask's sends a heartbeat twice a second, and the script's threads fetch results."""

    def draw_after(wait):
        with seeded("waiting"):
            wait()
            return random.random()

    undisturbed = draw_after(list)
    assert executor.submit(partial(draw_after, partial(time.sleep, 1.2))).result(120) == undisturbed
    assert draw_after(lambda: list(executor.map(abs, range(30), timeout=120))) == undisturbed


def test_tasks_that_overlap_keep_the_modules_that_were_sent_and_leave_none(monkeypatch):
    monkeypatch.setitem(sys.modules, "rules", "imported")
    first = _in_place_of_imports({"rules": "sent", "helper": "sent"})
    second = _in_place_of_imports({"rules": "sent", "helper": "sent"})
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    assert sys.modules["rules"] == sys.modules["helper"] == "sent"
    second.__exit__(None, None, None)
    assert sys.modules["rules"] == "imported" and "helper" not in sys.modules


def test_an_experiment_makes_the_same_runs_on_it(executor):
    variants = {"own": noisy_game, "swap": partial(blotto.toolbox, mutation="swap")}
    plan = {"size": 12, "generations": 8, "report": False}
    there = Lab("there", "", Path("out"), 3, plan).run(variants, executor=executor)
    here = Lab("here", "", Path("out"), 3, plan).run(variants)
    for label in variants:
        for ours, theirs in zip(here[label], there[label], strict=True):
            assert ours.logbook == theirs.logbook and ours.findings() == theirs.findings()
            assert (ours.out / "champions.csv").read_bytes() == (theirs.out / "champions.csv").read_bytes()
    assert there["own"][0].can_play


def test_a_run_that_fails_there_raises_its_error_here(executor):
    with pytest.raises(InputError, match="size"):
        Lab("there", "", Path("out"), 1, {}).run({"big": noisy_game}, executor=executor, size=10**6)


def test_no_run_starts_after_an_interrupt():
    def interrupted():
        with open("starts", "a") as starts:
            starts.write("x")
        raise KeyboardInterrupt

    with ThreadPoolExecutor(3) as threads, pytest.raises((KeyboardInterrupt, CancelledError)):
        Lab("there", "", Path("out"), 3, {}).run({"a": interrupted}, executor=threads)
    assert Path("starts").read_text() == "x"


def test_something_else_is_refused():
    with pytest.raises(InputError, match="executor"):
        Lab("there", "", Path("out"), 1, {}).run({"own": noisy_game}, executor=map)
