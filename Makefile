VENV_FOLDER := .venv
BIN := $(VENV_FOLDER)/bin
VENV := $(VENV_FOLDER)/.installed
PYTHON_VERSION := 3.14
TESTS := tests/unit
LINTERS := .local/linters/bin
FROM_CONDA_FORGE := $(BIN)/python hack/cluster/conda_install.py .local
IN_CLUSTER := eval "$$(hack/cluster.sh env)" &&
# The tests start thousands of Python processes, and each would compile Reeve again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: help demo demo-llm demo-pandas test unit unit-on lint format test-tools browser cluster-test outage-test store-test bench chaos simulate fuzz up down env generate lock

help: ## List these commands
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "make %-13s %s\n", $$1, $$2}' Makefile

demo: up ## Set everything up, run an example and show its result
	@$(IN_CLUSTER) hack/demo.sh

demo-llm: up ## Run the support ticket example against a real small model
	@$(IN_CLUSTER) hack/demo-llm.sh

demo-pandas: up ## Take a 20 MB CSV file through pandas to a chart on your disk
	@$(IN_CLUSTER) hack/demo-pandas.sh

# Setting up and the outage tests mostly wait, so other checks run beside them.
# Kubernetes shares the cores with the tests, so it may spend memory to collect garbage less often.
test: export GOGC = 300
test: $(VENV) ## Set everything up and run every check
	@$(MAKE) -s -j 3 up lint store-test browser
	@$(MAKE) -s -o up -o test-tools cluster-test
	@$(MAKE) -s -o up -j 2 outage-test unit

unit: $(VENV) ## Run the tests that need no cluster
	@echo "==> Unit tests"
	@nice $(BIN)/python -m pytest -q -n 2 --dist worksteal $(TESTS)

unit-on: $(VENV) ## Run them on a Python from conda-forge: make unit-on PYTHON_VERSION=3.14
	@$(FROM_CONDA_FORGE) .local/python-$(PYTHON_VERSION) python=$(PYTHON_VERSION)
	@$(MAKE) -s unit VENV_FOLDER=.local/venv-$(PYTHON_VERSION) PYTHON=.local/python-$(PYTHON_VERSION)/bin/python

lint: $(VENV) $(LINTERS)/biome ## Run ruff, mypy, import-linter, Biome, ShellCheck and actionlint
	@echo "==> ruff, mypy, import-linter, Biome, ShellCheck, actionlint"
	@$(BIN)/ruff check
	@$(BIN)/ruff format --check
	@$(BIN)/mypy
	@$(BIN)/lint-imports --no-logo
	@$(LINTERS)/biome ci --error-on-warnings
	@$(LINTERS)/shellcheck --external-sources .ci/run $$(find hack -name '*.sh')
	@$(LINTERS)/actionlint -shellcheck $(LINTERS)/shellcheck .github/workflows/*.yaml

format: $(VENV) $(LINTERS)/biome ## Format the code and apply ruff's safe fixes
	@$(BIN)/ruff check --fix-only --quiet
	@$(BIN)/ruff format --quiet
	@$(LINTERS)/biome check --write

test-tools: $(VENV)
	@hack/cluster.sh tools

browser:
	@hack/cluster.sh browser

cluster-test: up test-tools browser ## Run the tests that need the cluster
	@echo "==> Cluster tests"
	@$(IN_CLUSTER) python -m pytest -q -n 4 --dist worksteal tests/cluster

outage-test: up ## Run the tests that stop the operator or the API server
	@echo "==> Cluster tests that stop the operator or the API server"
	@$(IN_CLUSTER) python -m pytest -q tests/outages

store-test: test-tools ## Run the file service on a volume and on SeaweedFS (no cluster)
	@echo "==> Tests of the file stores"
	@$(IN_CLUSTER) python -m pytest -q tests/stores

bench: up browser ## Measure speed and scale against the targets; it removes the local cluster at its end
	@$(IN_CLUSTER) python -m hack.bench

chaos: up ## Run 30 workflows while the operator, the API server and pods are killed
	@$(IN_CLUSTER) python -m tests.support.chaos

simulate: $(VENV) ## Run the fault simulation on 10,000 seeds (no cluster)
	@$(BIN)/python -m tests.support.simulate 0 10000

fuzz: $(VENV) ## Fuzz each of Reeve's own parsers for 3 minutes (no cluster)
	@$(BIN)/pip install --quiet --disable-pip-version-check atheris==3.0.0
	@for parser in delimiters durations results manifests; do \
	  $(BIN)/python -m tests.support.fuzz $$parser -max_total_time=180 -max_len=300 -verbosity=0 || exit; done

up: $(VENV) ## Start the local cluster, build the images, deploy the operator, enable namespace default
	@hack/cluster.sh up
	@$(IN_CLUSTER) hack/deploy.sh

down: ## Remove the local cluster
	@hack/cluster.sh down

env: ## Print the exports for kubectl and reeve: eval "$(make -s env)"
	@hack/cluster.sh env

generate: $(VENV) ## Write crds/, the chart's files and their reference pages
	@$(BIN)/python -m hack.generate

lock: ## Pin the dependencies in hack/locks and worker-images/python/requirements.txt (needs uv)
	uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate pyproject.toml --extra traces --extra web \
	  -o hack/locks/runtime.txt
	uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate pyproject.toml --all-extras \
	  -c hack/locks/runtime.txt -o hack/locks/dev.txt
	uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate worker-images/python/pyproject.toml \
	  --extra image -c hack/locks/dev.txt -o worker-images/python/requirements.txt
	printf '%s\n' 'pandas==2.3.*' 'matplotlib==3.*' mcp-server-time==2026.10.19 'pydantic-ai-slim[openai]==2.82.0' \
	  | uv pip compile -q --python-platform linux --python-version 3.11 \
	  --only-binary :all: --no-header --no-annotate - -o examples/package-index/wheels.txt

# Most modules of these packages are never imported, so each is compiled at its first use instead.
$(VENV): hack/locks/dev.txt pyproject.toml
	@hack/venv.sh $(VENV_FOLDER) $(PYTHON)
	@echo "==> Installing the Python packages of hack/locks/dev.txt into $(VENV_FOLDER) (about a minute)"
	@$(BIN)/pip install -qq --disable-pip-version-check --no-deps --no-compile -r hack/locks/dev.txt
	@$(BIN)/pip install --quiet --disable-pip-version-check --no-deps --no-build-isolation --editable .
	@touch $@

$(LINTERS)/biome: | $(VENV)
	@$(FROM_CONDA_FORGE) .local/linters actionlint=1.7 biome=2.4 shellcheck=0.10
