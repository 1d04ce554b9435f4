# `make lab` and `make test` need only Python 3.11+ and make. Choose a Python with PYTHON=...
PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
# An install copies presenting.json, so a change to it calls for a new one.
DECLARED := pyproject.toml student/pyproject.toml goodfit_teach/slides/presenting.json

# The networks are small: one thread each is fastest, and leaves the other cores to pytest.
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1

NBVAL := --nbval --nbval-current-env --nbval-sanitize-with nbval.cfg
NEEDS_PYTORCH := course/22_pytorch.ipynb solutions/b4_pytorch

.PHONY: site mutants lab test lint test-python test-build test-notebooks sweeps peers hub test-hub test-windows test-colab
.NOTPARALLEL:

lab: $(VENV)/.has-course
	$(BIN)/goodfit lab $(ARGS)

test: lint test-python test-build test-notebooks

lint: $(VENV)/.has-tests
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

test-python: $(VENV)/.has-tests
	$(ONE_THREAD) $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile -m "not sweep"

# The tests that run long, such as over many seeds or every notebook.
sweeps: $(VENV)/.has-tests
	$(ONE_THREAD) $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile -m sweep

test-build: $(VENV)/.has-tests
	$(BIN)/goodfit build --check

# A notebook's cells share a kernel, so each file goes to one process.
test-notebooks: $(VENV)/.has-tests
	$(ONE_THREAD) $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile \
		$(NBVAL) $(addprefix --ignore=,$(NEEDS_PYTORCH)) course solutions

# All that needs Keras or PyTorch, which are optional: the lectures' snippets, the library beside
# PyTorch, and the lecture and the assignment on PyTorch.
peers: $(VENV)/.has-peers
	$(ONE_THREAD) KERAS_BACKEND=torch $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile \
		$(NBVAL) tests/peers $(NEEDS_PYTORCH) $(ARGS)
	$(BIN)/goodfit build --check b4_pytorch
	$(ONE_THREAD) $(BIN)/pytest tests/assignments -k "b4_pytorch or run_all"

$(VENV)/.has-peers: $(VENV)/.has-tests
	$(BIN)/python -m pip install --disable-pip-version-check --editable ".[peers]"
	touch $@

# Students' and instructors' work on Windows Python, under Wine. See docs/systems.md.
test-windows: $(VENV)/.has-tests
	$(ONE_THREAD) tests/systems/wine.sh $(ARGS)

# The students' side on Google Colab's versions. ARGS=--every-notebook runs them all. See docs/colab.md.
COLAB_PYTHON ?= $(shell $(BIN)/uv python find --system 3.13 2>/dev/null || echo $(BIN)/python)

test-colab: .venv-colab/.has-packages
	$(ONE_THREAD) $(BIN)/pytest tests/colab $(ARGS)

.venv-colab/.has-packages: tests/colab/requirements.txt | $(VENV)/.has-tests
	$(BIN)/uv venv --clear --python "$(COLAB_PYTHON)" .venv-colab
	$(BIN)/uv pip install --quiet --python .venv-colab --requirements $<
	touch $@

# Mutates every reference, to show that the hidden checks notice. See docs/fairness.md.
mutants: $(VENV)/.has-mutants
	$(ONE_THREAD) $(BIN)/pytest tests/mutation $(ARGS)

$(VENV)/.has-mutants: $(DECLARED) | $(VENV)/.has-pip
	$(BIN)/python -m pip install --disable-pip-version-check --editable ".[mutants]"
	touch $@

# The lectures and the manual as pages that need no server: open build/site/index.html.
site: $(VENV)/.has-site
	rm -rf build/site build/doctrees
	$(BIN)/python -m sphinx -q -d build/doctrees -c site . build/site

$(VENV)/.has-site: $(DECLARED) | $(VENV)/.has-pip
	$(BIN)/python -m pip install --disable-pip-version-check --editable ".[site]"
	touch $@ $(VENV)/.has-course

# Every benchmark, or those named in ARGS. See docs/benchmarks.md.
bench: $(VENV)/.has-peers
	$(BIN)/python -m benchmarks $(ARGS)

# The trial JupyterHub makes Unix accounts for as long as it runs. See docs/hub.md.
AS_ROOT = $(if $(filter 0,$(shell id -u)),,sudo env "PATH=$$PATH" PYTHONDONTWRITEBYTECODE=1)

hub: $(VENV)/.has-tests
	$(AS_ROOT) $(BIN)/python -m hub $(ARGS)

test-hub: $(VENV)/.has-tests
	$(AS_ROOT) env GOODFIT_REQUIRE_BROWSER=1 $(BIN)/pytest -p no:cacheprovider tests/hub

$(VENV)/.has-pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("goodfit needs Python 3.11 or newer. Name one: make PYTHON=python3.12 ...")'
	$(BIN)/python -m pip --version 2>/dev/null || $(PYTHON) -m venv $(VENV)
	touch $@

$(VENV)/.has-course: $(DECLARED) | $(VENV)/.has-pip
	$(BIN)/python -m pip install --disable-pip-version-check --editable .
	touch $@

$(VENV)/.has-tests: $(DECLARED) | $(VENV)/.has-pip
	$(BIN)/python -m pip install --disable-pip-version-check --editable ".[test]"
	touch $@ $(VENV)/.has-course
