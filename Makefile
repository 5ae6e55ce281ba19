PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo test test-slow test-wheel test-oldest site lint tools bench coverage reference

demo: $(INSTALLED)
	$(BIN)/riskwright setup
	test -f demo/study.yaml || $(BIN)/riskwright example nhefs demo
	$(BIN)/riskwright run demo/study.yaml

test: tools
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadgroup

test-slow: tools
	$(BIN)/pytest -m slow

test-wheel:
	$(PYTHON) tests/installed.py

# Old libraries call what their own dependencies have since deprecated, which is no fault of ours.
test-oldest: tools
	$(BIN)/pip install --quiet uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python build/oldest
	$(BIN)/uv pip install --quiet --python build/oldest --resolution lowest-direct --editable ".[examples,cluster]"
	$(BIN)/uv pip install --quiet --python build/oldest pip hypothesis jsonschema pypdf pytest pytest-xdist
	build/oldest/bin/pytest -n auto --maxprocesses 4 --dist loadgroup -W ignore::DeprecationWarning

site: $(INSTALLED)
	$(BIN)/riskwright setup
	$(BIN)/python docs/make_reference.py
	$(BIN)/python docs/make_site.py $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy analysis/riskwright
	$(BIN)/mypy rbridge/worker.py
	$(BIN)/lint-imports

tools: $(INSTALLED)
	$(BIN)/riskwright setup --r

# These two need an Rscript on the PATH, with the packages that the scripts name.
bench: $(INSTALLED)
	cd benchmarks && OPENBLAS_NUM_THREADS=1 ../$(BIN)/python -m speed $(ARGS)

reference:
	cd tests/reference && Rscript make_reference.R && Rscript make_timed_reference.R && Rscript make_types.R \
		&& Rscript make_review_reference.R

coverage: $(INSTALLED)
	OPENBLAS_NUM_THREADS=1 $(BIN)/python benchmarks/interval_coverage.py $(ARGS)

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=/path/to/python")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[examples,dev]"
	touch $@
