PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint experiments benchmarks

run: .venv/installed
	$(BIN)/evo-blotto evolve

test: .venv/installed
	$(BIN)/pytest -q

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

.venv/installed: setup.cfg
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -e ".[dev]"
	touch $@
