name: CI
on: [push, pull_request]

permissions:
  contents: read

env:
  MLFLOW_DISABLE_TELEMETRY: "true"
  MLFLOW_MODEL_CATALOG_URI: ""

jobs:
  linux:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.11"}
      - run: .ci/run
      - run: make test ARGS="-m slow"

  windows:  # This job has never been run.
    runs-on: windows-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.11"}
      - run: python -m pip install -c constraints.txt -e ".[dev]"
      - run: python -m pytest -n 2
