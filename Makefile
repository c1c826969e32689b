# Ray has no build for a Python newer than .python-version. All else runs on newer ones too.
PYTHON ?= $(shell command -v python$$(cat .python-version) || echo python3)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: install demo test lint gpu browser postgresql

install: .venv/.installed

demo: install
	$(BIN)/relmark demo

test: .venv/.installed-dev browser postgresql
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# faiss-cpu and faiss-gpu own the same files, so one must go before the other comes.
gpu: install
	$(BIN)/python -m pip uninstall --yes faiss-cpu faiss-gpu
	$(INSTALL) faiss-gpu

# The tests drive a Chromium on the PATH, or else Playwright's own.
browser: .venv/.installed-dev
	@if command -v chromium || command -v chromium-browser || command -v google-chrome; then :; \
	elif [ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -y -qq chromium; then :; \
	else $(BIN)/playwright install chromium; fi >/dev/null

# Without its server programs, the tests on PostgreSQL are skipped or, in CI, fail.
postgresql:
	@command -v initdb >/dev/null || ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || [ "$$(id -u)" != 0 ] \
	|| { apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq postgresql; } >/dev/null

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	touch .venv/.installed $@
