PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PACKAGES := . $(wildcard adapters/*)
INSTALLED := $(VENV)/.installed

.PHONY: demo test lint bench constraints

demo: $(INSTALLED)
	@for example in examples/*_agent.py; do echo "== $$example"; $(BIN)/python $$example || exit 1; echo; done

test: $(INSTALLED)
	$(BIN)/python -m pytest

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

$(INSTALLED): requirements-dev.txt constraints.txt $(addsuffix /pyproject.toml,$(PACKAGES))
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -c constraints.txt -r requirements-dev.txt $(addprefix -e ./,$(PACKAGES))
	touch $@

# Pins the newest versions that install together.
constraints:
	$(PYTHON) -m venv --clear .venv-pins
	.venv-pins/bin/python -m pip install --quiet -r requirements-dev.txt $(addprefix -e ./,$(PACKAGES))
	.venv-pins/bin/python -m pip freeze --exclude-editable > constraints.txt
