PYTHON ?= python3
BIN := .venv/bin
GRAPH_TOOL_PYTHON ?= .peers/bin/python

.PHONY: demo test benchmark

demo: .venv/installed
	$(BIN)/stcm generate polymod -n 1000000 -p 0.5 --seed 1 -o demo --force

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4

benchmark: .venv/installed-dev $(GRAPH_TOOL_PYTHON)
	GRAPH_TOOL_PYTHON=$(GRAPH_TOOL_PYTHON) $(BIN)/python benchmarks/generation.py

.peers/bin/python:
	micromamba create --yes --quiet --prefix $(CURDIR)/.peers --channel conda-forge graph-tool-base

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed
