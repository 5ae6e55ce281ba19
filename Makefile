# Asked outside the clone: inside it, pyenv's python3 fails if it lacks the version in .python-version.
PYTHON ?= $(shell cd / && python3 -c "import sys; print(sys.executable)")
BIN := .venv/bin
INSTALLED := .venv/installed
DEVELOP := .venv/installed-dev
TESTS := -n auto --maxprocesses 4 --dist loadgroup

# Without byte code, each new process takes seconds longer to start.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-slow test-wheel test-newest docs site lint tools bench coverage reference

demo: $(INSTALLED)
	$(BIN)/riskwright setup
	test -f demo/study.yaml || $(BIN)/riskwright example nhefs demo
	$(BIN)/riskwright run demo/study.yaml

test: tools
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest $(TESTS) $(ARGS)

test-slow: tools
	$(BIN)/pytest -m slow

test-wheel: $(INSTALLED)
	$(BIN)/python tests/installed.py

# With the releases that other libraries keep us from: constraints.txt says which, and why.
test-newest: tools
	$(BIN)/python -m venv --clear build/newest
	sed -E "/^(pandas|scikit-learn)==/d" constraints.txt > build/newest/constraints.txt
	build/newest/bin/pip install --quiet --only-binary=:all: -c build/newest/constraints.txt --editable ".[examples,dev]"
	build/newest/bin/pip install --quiet --only-binary=:all: --upgrade --no-deps pandas scikit-learn
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 build/newest/bin/pytest $(TESTS)

# The pages that are written from the schemas and the docstrings.
docs: $(INSTALLED)
	$(BIN)/python docs/make_reference.py
	$(BIN)/python docs/make_api.py
	$(BIN)/python docs/make_coverage.py

site: docs
	$(BIN)/riskwright setup
	$(BIN)/python docs/make_site.py $(ARGS)

lint: $(DEVELOP)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy analysis/riskwright
	$(BIN)/mypy install.py rbridge/worker.py
	$(BIN)/lint-imports

tools: $(DEVELOP)
	$(BIN)/riskwright setup --r

# These two need an Rscript on the PATH, with the packages that the scripts name.
bench: $(INSTALLED)
	cd benchmarks && OPENBLAS_NUM_THREADS=1 ../$(BIN)/python -m speed $(ARGS)

reference:
	cd tests/reference && Rscript make_reference.R && Rscript make_timed_reference.R && Rscript make_types.R \
		&& Rscript make_review_reference.R && Rscript make_design_reference.R \
		&& Rscript make_cohort_reference.R

coverage: $(INSTALLED)
	OPENBLAS_NUM_THREADS=1 $(BIN)/python benchmarks/interval_coverage.py $(ARGS)

$(INSTALLED): pyproject.toml constraints.txt .python-version
	"$(PYTHON)" install.py
	touch $@

$(DEVELOP): pyproject.toml constraints.txt .python-version
	"$(PYTHON)" install.py dev
	touch $@ $(INSTALLED)
