PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
READY := .venv/installed
STUDY := outputs/full-$(shell date +%Y%m%d-%H%M%S)
export PATH := $(BIN):$(PATH)
export MLFLOW_DISABLE_TELEMETRY := true
export MLFLOW_MODEL_CATALOG_URI :=
export DVC_NO_ANALYTICS := 1
# pip compiles nothing below, so Python must keep what it compiles, or every start is twice as slow.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: train test lint format repro study ui bench install-check

train: $(READY)  ## The main job. ARGS="reward=smooth" adds overrides.
	"$(BIN)/python" -m hoverpilot.train $(ARGS)

test: $(READY)
	OMP_NUM_THREADS=1 "$(BIN)/pytest" -n 2 --dist worksteal $(ARGS)

lint: $(READY)
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy" src
	"$(BIN)/lint-imports"

format: $(READY)
	"$(BIN)/ruff" check --fix-only .
	"$(BIN)/ruff" format .

repro: $(READY)
	"$(BIN)/dvc" repro

study: $(READY)  ## Retrains every design, rewrites their table in benchmarks/results/, and fails on one below its floor.
	"$(BIN)/python" -m hoverpilot.pipeline pipelines/full.yaml --out $(STUDY)
	"$(BIN)/python" benchmarks/study_table.py $(STUDY)
	"$(BIN)/python" benchmarks/floors.py $(STUDY)

ui: $(READY)  ## As `mlflow ui`, in a sixth of the memory.
	MLFLOW_SERVER_ENABLE_JOB_EXECUTION=false "$(BIN)/mlflow" ui --workers 1

bench: $(READY) .venv-peers/installed  ## Rewrites the table in docs/results.md.
	"$(BIN)/python" benchmarks/speed.py .venv-peers/bin/python

install-check: $(READY)
	"$(BIN)/python" benchmarks/install_check.py

$(READY): pyproject.toml constraints.txt
	test -d .venv || $(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --no-compile -c constraints.txt -e ".[dev]"
	touch $@

# It also sees .venv, as SBX trains on our env.
.venv-peers/installed: benchmarks/peers.txt $(READY)
	test -d .venv-peers || .venv/bin/python -m venv .venv-peers
	echo "import site; site.addsitedir('$$(echo $(CURDIR)/.venv/lib/*/site-packages)')" \
		> $$(echo .venv-peers/lib/*/site-packages)/ours.pth
	.venv-peers/bin/python -m pip install --quiet --no-compile -r benchmarks/peers.txt
	touch $@
