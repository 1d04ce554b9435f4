name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.15"]
    env:
      GOODFIT_REQUIRE_BROWSER: "1" # the runner's image has Chromium on PATH
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - run: make test
      - run: make sweeps

  # A course is graded on Linux, taught on macOS and Windows, and taken back: tests/systems/travel.py.
  leave-linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - run: python -m pip install --editable .
      - run: python -m tests.systems.travel leave build/trip
      - uses: actions/upload-artifact@v4
        with:
          name: left
          path: build/trip
          include-hidden-files: true
          retention-days: 1

  other-systems:
    needs: leave-linux
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        system: [macos-15, windows-2025]
    env:
      GOODFIT_TRIP: build/trip
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
          cache: pip
      - uses: actions/download-artifact@v4
        with:
          name: left
          path: build/trip
      - run: python -m pip install --editable . hypothesis pytest
      - run: python -m pytest tests/systems
      - uses: actions/upload-artifact@v4
        with:
          name: returning-${{ matrix.system }}
          path: build/trip/returning
          include-hidden-files: true
          retention-days: 1

  return-to-linux:
    needs: other-systems
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    strategy:
      fail-fast: false
      matrix:
        system: [macos-15, windows-2025]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - uses: actions/download-artifact@v4
        with:
          name: returning-${{ matrix.system }}
          path: build/trip/returning
      - run: python -m pip install --editable .
      - run: python -m tests.systems.travel return build/trip
