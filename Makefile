PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-all docs lowest wheels lint experiments benchmarks

run: .venv/runnable
	$(BIN)/evo-blotto evolve

test: .venv/installed
	$(BIN)/pytest -q -n logical --maxprocesses 4 -m "not slow"

# The slow cases too, and the pages in two browsers.
test-all: test
	$(BIN)/pytest -q -n logical --maxprocesses 4 -m slow

docs: .venv/installed
	$(BIN)/mkdocs build --strict

# A quick set of tests on the oldest versions that setup.cfg allows, from a wheel.
lowest: .venv/installed
	rm -rf build
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip install --quiet --python .venv/lowest --resolution lowest-direct --refresh-package evo-blotto .
	$(BIN)/uv pip install --quiet --python .venv/lowest hypothesis openpyxl pytest
	.venv/lowest/bin/pytest -q --disable-warnings tests/project/test_libraries.py

# Windows and both kinds of Mac must need no compiler. SCOOP is plain Python, and needs greenlet.
wheels: .venv/installed
	sed -n '/^install_requires/,/^$$/{/^ /p}' setup.cfg | sed 's/scoop==.*/greenlet/' >.venv/requirements.in
	for platform in windows aarch64-apple-darwin x86_64-apple-darwin; do \
		$(BIN)/uv pip compile --quiet .venv/requirements.in --only-binary :all: \
			--python-version 3.12 --python-platform $$platform >/dev/null || exit 1; \
	done

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

experiments: .venv/installed
	$(BIN)/python experiments/rebuild.py

benchmarks: .venv/installed
	$(BIN)/pip install --quiet -e ".[benchmark]"
	$(BIN)/python benchmarks/run.py

.venv/runnable: setup.cfg setup.py evo_blotto_hook.py
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -e .
	touch $@

# This has the tools for development too. They are many, and uv installs them far sooner than pip.
.venv/installed: setup.cfg setup.py evo_blotto_hook.py
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --python .venv -e ".[dev]"
	touch .venv/runnable $@
