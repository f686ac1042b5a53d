# `make demo`, `make test` and `make thesis` set up what they need in .venv.

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
QARMINE := $(BIN)/qarmine

STUDIES := ablation evolutionary classic niche-threshold quality-threshold scalability diversity \
  holdout equal-evaluations equal-seconds
WITH_RIVALS := evolutionary holdout equal-evaluations equal-seconds
PROPOSALS := qar-cip-nsga2 mopnar nigar
RIVALS := earmga,gar,genar,alatasetal,modenar,moea-ghosh,armmga

.PHONY: demo test lint thesis

demo: $(VENV)/installed
	$(QARMINE) run configs/quickstart.yaml
	$(QARMINE) stats results/quickstart

test: $(VENV)/installed-dev
	$(BIN)/pytest --numprocesses auto --dist loadfile

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs `qarmine datasets fetch` first, or QARMINE_DATA naming a folder with the 26 datasets.
thesis: $(VENV)/installed
	for study in $(STUDIES); do \
	  $(QARMINE) run configs/thesis/$$study.yaml --output results/thesis/$$study && \
	  $(QARMINE) stats results/thesis/$$study || exit; \
	done
	for study in $(WITH_RIVALS); do for proposal in $(PROPOSALS); do \
	  $(QARMINE) stats results/thesis/$$study --algorithms $$proposal,$(RIVALS) \
	    --control $$proposal --output results/thesis/$$study/stats-$$proposal || exit; \
	done; done

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

$(VENV)/installed-dev: $(VENV)/installed
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[dev,dask]"
	touch $@
