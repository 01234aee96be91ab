PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-browser test-cyrus test-matrix lint lint-js soak soak-matrix soak-fallback bench screenshots eval

run: .venv/runtime
	@$(BIN)/terminbot

test: .venv/tools
	$(BIN)/pytest -n auto $(ARGS)

# The web app in a browser. It needs Chromium, and Node for axe.
test-browser: .venv/tools node_modules
	$(BIN)/pytest -n auto tests/browser $(ARGS)

# Matrix against a real Synapse, which gets an environment of its own.
test-matrix: .venv/tools .venv/synapse/ready
	$(BIN)/pytest -n auto tests/synapse $(ARGS)

soak-matrix: .venv/tools .venv/synapse/ready
	$(BIN)/python -m tests.soak.on_matrix $(ARGS)

.venv/synapse/ready: tests/synapse/requirements.txt
	$(PYTHON) -m venv .venv/synapse
	.venv/synapse/bin/pip install --quiet -r $<
	@touch $@

# The sync tests once more, against Cyrus. It needs root, and the packages that .ci/run names.
test-cyrus: .venv/tools
	CALDAV_SERVER=cyrus $(BIN)/pytest tests/scheduler/sync -k "not radicale and not xandikos" $(ARGS)

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-js: node_modules
	npx oxlint --deny-warnings bot
	npx tsc --project jsconfig.json

node_modules: package.json
	npm install --no-package-lock --no-audit --no-fund
	@touch $@

soak-fallback: .venv/tools
	$(BIN)/python -m tests.soak.with_fallback $(ARGS)

soak bench screenshots: .venv/tools
	$(BIN)/python -m tests.$@ $(ARGS)

eval: .venv/tools
	$(BIN)/python -m tests.evaluation $(ARGS)

.venv/runtime: requirements.txt pyproject.toml
	@echo "Installing into .venv, which takes a minute the first time."
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.txt -e ".[matrix]"
	@touch $@

.venv/tools: .venv/runtime
	$(BIN)/pip install --quiet -r requirements.txt
	@touch $@
