PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

# `make squad` downloads SQuAD and GloVe into DATA unless it finds them there.
DATA ?= data
MODEL ?= saved_models/squad
OPTIONS ?= --minutes 60

# Installs skip compiling, so Python must keep what it compiles: TensorFlow then starts in a third of the time.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test pytest lint squad

run: .venv/installed
	$(BIN)/ansptr run

test: lint pytest

pytest: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

squad: .venv/installed
	PATH="$(CURDIR)/$(BIN):$$PATH" sh scripts/squad.sh "$(DATA)" "$(MODEL)" $(OPTIONS)

# Cleared, as venv would keep the links to an earlier Python.
.venv/created: .python-version
	$(PYTHON) -m venv --clear .venv
	touch $@

.venv/installed: pyproject.toml .venv/created
	$(BIN)/pip install --quiet --no-compile --editable .
	touch $@

.venv/installed-dev: pyproject.toml .venv/created
	$(BIN)/pip install --quiet --no-compile --editable ".[dev]"
	touch .venv/installed $@
