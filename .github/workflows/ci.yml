name: CI

on:
  push:
  pull_request:
  workflow_dispatch:
  # Notebooks rot while nobody touches them, because their dependencies move on.
  schedule:
    - cron: "17 5 * * 1"

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.x"]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: bash .ci/run
