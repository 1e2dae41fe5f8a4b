PYTHON ?= python3
COMPOSE ?= docker compose
VENV := .venv
BIN := $(CURDIR)/$(VENV)/bin
EXTRAS := ros,sim,thor,data,train,cluster,mcp,video,dev
INTERFACES := $(wildcard src/envqa_interfaces/*.* src/envqa_interfaces/*/*.msg src/envqa_interfaces/*/*.srv)

export PATH := $(BIN):$(PATH)
# A sourced ROS distribution would shadow the wheels in the virtual environment.
unexport PYTHONPATH AMENT_PREFIX_PATH CMAKE_PREFIX_PATH COLCON_PREFIX_PATH _ROS_WHEELS_BOOTSTRAP_COMPLETE
# The tests start hundreds of processes, each of which would compile the source again.
unexport PYTHONDONTWRITEBYTECODE
ifdef ROS_DISTRO
unexport LD_LIBRARY_PATH
endif

.PHONY: demo test test-slow test-py310 test-jazzy bench lint check-base-install check-install lint-docker setup lock

demo: setup  ## Play a household task, and ask about it over /ask
	$(BIN)/python examples/demo.py

test: setup  ## Run the tests, three files at a time, since many of them wait for nodes
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder -m "not slow" $(ARGS)

test-slow: setup  ## Run the few tests of training and of a model's faults that take a minute each
	$(BIN)/pytest -m slow $(ARGS)

test-py310:  ## Run the tests that need no model or node on Python 3.10, which Humble and JetPack 6 have
	tools/test_on_jazzy.sh python3.10 base $(ARGS)

test-jazzy:  ## Run the nodes' tests on Jazzy's wheels
	tools/test_on_jazzy.sh $(PYTHON) nodes $(ARGS)

bench: setup  ## Measure speed against its baselines, on an idle machine; ARGS may name benchmarks
	$(BIN)/python -m measurements.speed $(ARGS)

lint: setup  ## Check style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

check-base-install: setup  ## Install from a wheel and from a git URL, outside the checkout, and use it
	$(BIN)/python tools/check_install.py base

check-install: check-base-install  ## And with the extras, which takes 7 GB in TMPDIR for a while
	$(BIN)/python tools/check_install.py extras $(ARGS)

lint-docker:  ## Needs hadolint, shellcheck and Docker Compose, but no engine
	hadolint docker/Dockerfile
	shellcheck docker/*.sh tools/*.sh
	$(COMPOSE) --file docker/compose.yaml --profile cuda config --quiet

setup: $(VENV)/.gpu $(VENV)/.interfaces $(VENV)/.envqa  ## Create .venv from the pinned versions, and build

# The lock is complete, so its two halves can be installed side by side. Python compiles what it uses, when it does.
INSTALL := $(BIN)/pip install --quiet --no-deps --no-compile --requirement
GPU := '^(nvidia-|triton=)'

$(VENV)/.created:
	@$(PYTHON) tools/prerequisites.py
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	touch $@

$(VENV)/.gpu: requirements.lock $(VENV)/.created
	grep --extended-regexp $(GPU) $< > $@.txt; $(INSTALL) $@.txt
	touch $@

$(VENV)/.dependencies: requirements.lock $(VENV)/.created
	grep --extended-regexp --invert-match $(GPU) $< > $@.txt && $(INSTALL) $@.txt
	touch $@

$(VENV)/.interfaces: $(VENV)/.dependencies $(INTERFACES)
	$(BIN)/pip install --quiet --no-build-isolation --no-deps --force-reinstall ./src/envqa_interfaces
	touch $@

$(VENV)/.envqa: $(VENV)/.dependencies pyproject.toml $(wildcard launch/*.py config/* src/envqa/scripts/* src/*/package.xml)
	$(BIN)/pip install --quiet --no-build-isolation --no-deps --editable .
	touch $@

lock:  ## Pin the dependencies of pyproject.toml afresh
	$(PYTHON) tools/lock.py $(EXTRAS) > requirements.lock.new
	mv requirements.lock.new requirements.lock
