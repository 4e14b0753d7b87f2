# Another Python needs an environment of its own: make test PYTHON=python3.13 VENV=.venv-3.13
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PACKAGES := . $(wildcard adapters/*)
INSTALLED := $(VENV)/.installed
DIST_VENV := $(VENV)-dist
FUZZ_SECONDS ?= 600
# Each worker imports every framework, so more than four gain little. WORKERS=0 runs the tests in one process.
WORKERS ?= auto
PYTEST = -m pytest --numprocesses $(WORKERS) --maxprocesses 4 --dist worksteal
BENCHMARKS := sessions policy controls audit writers conversation credentials proxy hooks scale web langchain_overhead openai_overhead pydantic_ai_overhead

# Without cached bytecode, every process that a test starts would compile the project again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo demo-web test test-slow test-lowest test-frameworks-lowest test-frameworks-newest test-classifier fuzz valkey servers hosts lint dist check-install bench constraints

demo: $(VENV)-demo/.installed
	@$(<D)/bin/python examples/pydantic_ai_agent.py

demo-web: $(VENV)-demo-web/.installed
	@$(<D)/bin/python examples/web/demo.py

# Each demo has an environment of its own, with only the core and the adapters that it uses.
$(VENV)-demo/.installed: adapters/pydantic_ai/pyproject.toml
$(VENV)-demo-web/.installed: adapters/pydantic_ai/pyproject.toml adapters/web/pyproject.toml
$(VENV)-demo/.installed $(VENV)-demo-web/.installed: pyproject.toml constraints.txt
	@printf 'Installing what the demo needs into %s. This happens once.\n\n' $(@D)
	@$(PYTHON) -m venv --clear $(@D)
	@$(@D)/bin/python -m pip install --quiet --disable-pip-version-check --no-compile -c constraints.txt \
		$(addprefix -e ,$(dir $(filter %pyproject.toml,$^)))
	@touch $@

test: $(INSTALLED)
	$(BIN)/python $(PYTEST) -m "not slow"

test-slow: $(INSTALLED)
	$(BIN)/python $(PYTEST) -m slow

# The core's tests, at the lowest version that it allows of each dependency.
test-lowest: $(VENV)-lowest/.installed
	$(VENV)-lowest/bin/python $(PYTEST) $(addprefix tests/,core policy audit trust conversation detectors) \
		--ignore tests/audit/test_report.py

$(VENV)-lowest/.installed: pyproject.toml
	$(PYTHON) -m venv --clear $(@D)
	$(PYTHON) scripts/lowest_versions.py > $(@D)/pins.txt
	$(@D)/bin/python -m pip install --quiet --no-compile -r $(@D)/pins.txt -e . \
		pytest pytest-asyncio pytest-xdist hypothesis jsonschema opentelemetry-sdk pg8000 httpx urllib3
	touch $@

# The adapters' tests, at the lowest version that each allows of its framework, and at the newest that is published.
# deepagents cannot be installed with constraints.txt, so its tests run only here.
FRAMEWORKS := langchain openai_agents pydantic_ai mcp
FRAMEWORK_PACKAGES := -e . -e "adapters/langchain[langchain]" -e adapters/openai_agents -e adapters/pydantic_ai \
	-e adapters/mcp "pydantic-ai-slim[mcp]" langgraph-checkpoint-sqlite pytest pytest-asyncio pytest-xdist hypothesis \
	redis pg8000 vouch-protocol
FRAMEWORK_TESTS := -m "not slow" -o python_files="test_*.py check_*.py" $(addprefix tests/adapters/,$(FRAMEWORKS)) \
	tests/adapters/test_framework_checks.py tests/scenarios tests/test_released_runs.py
# Of the slow tests, only these depend much on the MCP SDK's version: they use its HTTP client.
MCP_HTTP_TESTS := tests/adapters/mcp/test_remote.py -k "expired or past_the_limit"
# pip takes minutes to find versions of all these that fit together.
UV_INSTALL = $(BIN)/uv pip install --quiet --system-certs --python

test-frameworks-lowest: $(VENV)-frameworks-lowest/.installed
	$(VENV)-frameworks-lowest/bin/python $(PYTEST) $(FRAMEWORK_TESTS) -m "not slow and not newer_framework"
	$(VENV)-frameworks-lowest/bin/python $(PYTEST) $(MCP_HTTP_TESTS)

$(VENV)-frameworks-lowest/.installed: pyproject.toml $(FRAMEWORKS:%=adapters/%/pyproject.toml) | $(INSTALLED)
	$(PYTHON) -m venv --clear --without-pip $(@D)
	for name in $(FRAMEWORKS); do $(PYTHON) scripts/lowest_versions.py adapters/$$name/pyproject.toml || exit 1; done > $(@D)/pins.txt
	$(UV_INSTALL) $(@D)/bin/python -r $(@D)/pins.txt $(FRAMEWORK_PACKAGES) deepagents==0.7.32
	touch $@

test-frameworks-newest: $(INSTALLED)
	$(PYTHON) -m venv --clear --without-pip $(VENV)-frameworks-newest
	$(UV_INSTALL) $(VENV)-frameworks-newest/bin/python $(FRAMEWORK_PACKAGES) "deepagents>=0.7.32"
	$(BIN)/uv pip list --python $(VENV)-frameworks-newest/bin/python
	$(VENV)-frameworks-newest/bin/python $(PYTEST) $(FRAMEWORK_TESTS)
	$(VENV)-frameworks-newest/bin/python $(PYTEST) $(MCP_HTTP_TESTS)

# The classifier example on a real model. It needs torch, so it gets an environment of its own.
test-classifier: $(VENV)-classifier/.installed
	$(VENV)-classifier/bin/python -m pytest --noconftest tests/models/check_classifier.py

$(VENV)-classifier/.installed: pyproject.toml
	$(PYTHON) -m venv --clear $(@D)
	$(@D)/bin/python -m pip install --quiet --no-compile -e . torch==2.13.0 transformers==5.27.1 pytest pytest-asyncio
	touch $@

# The tests hold a short, seeded run. `python -m fuzz --help` shows how to repeat a run or choose targets.
fuzz: $(INSTALLED)
	$(BIN)/python -m fuzz --seconds $(FUZZ_SECONDS)

# Debian 12 has no Valkey. Without it, its tests skip.
valkey:
	command -v valkey-server || test -x .servers-valkey/bin/valkey-server || \
		micromamba create --yes --quiet --prefix $(CURDIR)/.servers-valkey --channel conda-forge valkey-server=9.1

# The makers' own MCP servers, for the proxy's tests. Without Node those tests skip.
servers:
	npm install --silent --no-package-lock --no-save --prefix .servers \
		@modelcontextprotocol/server-filesystem@2026.8.31 @modelcontextprotocol/server-everything@2026.8.31

# Coding agents for the hooks' tests, which never run a copy that is already on the machine. Without these, they skip.
hosts:
	npm install --silent --no-package-lock --no-save --ignore-scripts --prefix .hosts @anthropic-ai/claude-code@2.1.358 \
		@github/copilot@1.0.102 @google/gemini-cli@0.72.0 @openai/codex@0.177.3

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# build makes each wheel from its source archive, so a file that the archive lacks is missed here and not by a user.
dist: $(DIST_VENV)/.installed
	rm -rf dist
	@for package in $(PACKAGES); do \
		$(DIST_VENV)/bin/python -m build --quiet --no-isolation --outdir dist $$package || exit 1; done

check-install: dist $(DIST_VENV)/wheels/.downloaded
	$(DIST_VENV)/bin/python scripts/check_install.py $(DIST_VENV)/wheels

$(DIST_VENV)/.installed: scripts/requirements.txt
	$(PYTHON) -m venv $(DIST_VENV)
	$(DIST_VENV)/bin/python -m pip install --quiet -r $<
	touch $@

# Our dependencies, fetched once for all the installs. Installing from git also needs the build backend.
$(DIST_VENV)/wheels/.downloaded: $(DIST_VENV)/.installed constraints.txt $(addsuffix /pyproject.toml,$(PACKAGES))
	rm -rf $(@D)
	$(DIST_VENV)/bin/python -m pip download --quiet --dest $(@D) -c constraints.txt -c scripts/requirements.txt \
		hatchling $(addprefix ./,$(PACKAGES))
	touch $@

# CORPUS is optional: a folder of labelled rows. Without it the project's own cases are used.
bench: $(INSTALLED) .venv-bench/.installed
	.venv-bench/bin/python -m benchmarks.detection $(CORPUS)
	@for name in $(BENCHMARKS); do $(BIN)/python -m benchmarks.$$name || exit 1; done

# The peers' pins clash with ours, so they get an environment of their own. Without --no-deps, LlamaFirewall brings torch.
.venv-bench/.installed: pyproject.toml
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/python -m pip install --quiet -e . agent-governance-toolkit-core==5.0.0
	.venv-bench/bin/python -m pip install --quiet --no-deps llamafirewall==1.0.3
	touch $@

$(INSTALLED): requirements-dev.txt constraints.txt $(addsuffix /pyproject.toml,$(PACKAGES))
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -c constraints.txt -r requirements-dev.txt $(addprefix -e ./,$(PACKAGES))
	touch $@

# Pins the newest versions that install together.
constraints:
	$(PYTHON) -m venv --clear .venv-pins
	.venv-pins/bin/python -m pip install --quiet -r requirements-dev.txt $(addprefix -e ./,$(PACKAGES))
	.venv-pins/bin/python -m pip freeze --exclude-editable > constraints.txt
