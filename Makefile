# ARGS passes options: make run ARGS="--port 8001 --demo", or make test ARGS="tests/jobs -x".
BIN := .venv/bin
SUPPORTED := import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 13))
PYTHON ?= $(shell for each in python3 python3.12 python3.11; do \
	$$each -c '$(SUPPORTED)' 2>/dev/null && echo $$each && break; done)

.PHONY: setup run test lint

setup: .venv/installed

$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo "Axonote needs Python 3.11 or 3.12. Install one, or set PYTHON." >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt pyproject.toml | $(BIN)/pip
	@echo "Installing into .venv. The first time, this takes some minutes."
	$(BIN)/python -m pip install --quiet --requirement requirements.txt --editable .
	@touch $@

run: setup
	@exec $(BIN)/python manage.py serve $(ARGS)

# With ARGS, pytest runs alone.
test: setup
	$(BIN)/python -m pytest $(ARGS)
ifndef ARGS
	@if command -v node >/dev/null; then cd tests/js && node --test; \
	else echo "SKIPPED tests/js: Node.js is not installed"; test -z "$$CI"; fi
endif

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m django makemigrations --check --dry-run --settings tests.settings
