name: Checks

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    # Nothing is locked or cached, so this run meets the newest release of every dependency.
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: The browser tests must not skip
        run: command -v chromium || command -v google-chrome
      - run: python run.py test
      - run: .venv/bin/ruff check
      - run: .venv/bin/ruff format --check
      - run: .venv/bin/mypy
