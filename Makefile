PYTHON ?= python3
BIN = .venv/bin

.PHONY: run test lint lock

run: .venv/.installed
	$(BIN)/python manage.py serve $(ARGS)

test: .venv/.dev-installed
	$(BIN)/python -m pytest $(ARGS)

lint: .venv/.dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs uv.
COMPILE = uv pip compile -q pyproject.toml --universal --python-version 3.11 --no-header --no-annotate
lock:
	$(COMPILE) -o requirements.txt
	$(COMPILE) --extra dev -c requirements.txt -o requirements-dev.txt
	$(COMPILE) --extra mysql --extra s3 -c requirements-dev.txt -o deploy/requirements.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make run PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.installed: requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install -r requirements.txt
	$(BIN)/python -m pip install --no-deps -e .
	@touch $@

.venv/.dev-installed: requirements-dev.txt .venv/.installed
	$(BIN)/python -m pip install -r requirements-dev.txt
	@touch $@
