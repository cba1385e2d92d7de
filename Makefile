PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-all docs lowest lint experiments benchmarks

run: .venv/installed
	$(BIN)/evo-blotto evolve

test: .venv/installed
	$(BIN)/pytest -q -n logical --maxprocesses 4 -m "not slow"

# The slow cases too, and the pages in a second browser.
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

.venv/installed: setup.cfg setup.py evo_blotto_hook.py
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -e ".[dev]"
	touch $@
