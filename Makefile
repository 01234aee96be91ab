PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint soak bench eval

run: .venv/installed
	@$(BIN)/terminbot

test: .venv/installed
	$(BIN)/pytest -n auto $(ARGS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

soak bench: .venv/installed
	$(BIN)/python -m tests.$@ $(ARGS)

eval: .venv/installed
	$(BIN)/python -m tests.evaluation $(ARGS)

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt -e .
	touch $@
