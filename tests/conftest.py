import gc
import json
import random
import shutil
import sys

import numpy as np
import pytest
from hypothesis import settings

from evo_blotto.cli import main
from evo_blotto.engine import registry

gc.set_threshold(200_000)  # As in the command line, which the tests call anyway.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Every test runs in an empty folder, with seeded generators."""
    monkeypatch.chdir(tmp_path)
    random.seed(0)
    np.random.seed(0)


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run a command line. Returns its output, parsed if it is JSON, or its message if `code` is not 0."""

    def call(line, *more, code=0):
        words = [*line.split(), *map(str, more)]
        monkeypatch.setattr(sys, "argv", ["evo-blotto", *words])
        try:
            main()
            status = 0
        except SystemExit as exit:
            status = exit.code
        out, err = capsys.readouterr()
        assert status == code, err
        return err if code else json.loads(out) if "--json" in words else out

    return call


@pytest.fixture(autouse=True)
def registry_as_it_was():
    schemes = list(registry.SCHEMES)
    yield
    registry.SCHEMES[:] = schemes


@pytest.fixture(autouse=True)
def no_local_processes(monkeypatch):
    """The tests keep all cores busy as it is. Those of the processes ask for them."""
    monkeypatch.setattr("evo_blotto.parallel.local.WORTH_STARTING", float("inf"))


@pytest.fixture(scope="module", params=[pytest.param(name, marks=pytest.mark.slow) for name in ("chromium", "firefox")])
def browser(request):
    """Every test of a page runs in both."""
    program = shutil.which(request.param) or shutil.which(f"{request.param}-esr")
    if not program:
        pytest.skip(f"needs {request.param} on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        # This channel drives a stock Firefox, over WebDriver BiDi.
        channel = "moz-firefox" if request.param == "firefox" else None
        with getattr(playwright, request.param).launch(executable_path=program, channel=channel) as launched:
            yield launched


@pytest.fixture
def page(browser):
    errors = []
    with browser.new_page() as opened:
        opened.on("pageerror", lambda error: errors.append(error))
        yield opened
    assert not errors
