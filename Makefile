PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: install demo test lint gpu browser

install: .venv/.installed

demo: install
	$(BIN)/relmark demo

test: .venv/.installed-dev browser
	$(BIN)/pytest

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

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	touch .venv/.installed $@
