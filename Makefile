PYTHON ?= python3
VENV := .venv
BIN := $(CURDIR)/$(VENV)/bin
EXTRAS := ros,sim,thor,data,train,dev
INTERFACES := $(wildcard src/envqa_interfaces/*.* src/envqa_interfaces/*/*.msg src/envqa_interfaces/*/*.srv)

export PATH := $(BIN):$(PATH)
# A sourced ROS distribution would shadow the wheels in the virtual environment.
unexport PYTHONPATH AMENT_PREFIX_PATH CMAKE_PREFIX_PATH COLCON_PREFIX_PATH _ROS_WHEELS_BOOTSTRAP_COMPLETE
ifdef ROS_DISTRO
unexport LD_LIBRARY_PATH
endif

.PHONY: demo test lint setup lock

demo: setup  ## Play a household task, and ask about it over /ask
	$(BIN)/python examples/demo.py

test: setup  ## Run the tests
	$(BIN)/pytest $(ARGS)

lint: setup  ## Check style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: $(VENV)/.interfaces $(VENV)/.envqa  ## Create .venv from the pinned versions, and build

$(VENV)/.dependencies: requirements.lock
	@$(PYTHON) tools/prerequisites.py
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --requirement requirements.lock
	touch $@

$(VENV)/.interfaces: $(VENV)/.dependencies $(INTERFACES)
	$(BIN)/pip install --quiet --no-build-isolation --no-deps --force-reinstall ./src/envqa_interfaces
	touch $@

$(VENV)/.envqa: $(VENV)/.dependencies pyproject.toml $(wildcard launch/*.py config/* src/envqa/scripts/*)
	$(BIN)/pip install --quiet --no-build-isolation --no-deps --editable .
	touch $@

lock:  ## Pin the dependencies of pyproject.toml afresh
	$(PYTHON) tools/lock.py $(EXTRAS) > requirements.lock.new
	mv requirements.lock.new requirements.lock
