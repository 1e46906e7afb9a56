PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

.PHONY: install demo test lint wheel-test

install: .venv/installed

.venv/pyvenv.cfg: .python-version
	$(PYTHON) -m venv --clear .venv

.venv/installed: .venv/pyvenv.cfg requirements.txt pyproject.toml $(wildcard examples/plugin/*.toml examples/plugin/src/*/*.py)
	$(BIN)/pip install --quiet --requirement requirements.txt
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable . ./examples/plugin
	touch $@

demo: install
	$(BIN)/barcode train examples/data/reference.fasta -o demo.barcode
	$(BIN)/barcode classify examples/data/reads.fasta --db demo.barcode

test: install
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-test: install
	bash .ci/wheel-test
