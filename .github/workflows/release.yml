# Builds the packages for every system, and keeps them as artifacts of the run. It publishes nothing.
#
# This workflow has never been run: only actionlint has checked it. Nor have the packages for macOS and ARM Linux ever
# been built, so expect to fix something on the first run.
name: Release packages

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm }
          - { target: x86_64-pc-windows-gnu, runner: ubuntu-24.04 }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Install the Rust that Cargo.toml names
        run: |
          version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
          rustup toolchain install "$version" --profile minimal --target "$TARGET"
          rustup default "$version"
      - run: dist/build "$TARGET"
      - name: Install the wheel and run the demo
        if: ${{ !contains(matrix.target, 'windows') }}
        run: |
          python -m venv "$RUNNER_TEMP/trial"
          "$RUNNER_TEMP/trial/bin/pip" install --no-index target/dist/*.whl
          "$RUNNER_TEMP/trial/bin/reeflex-mcp" demo
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/dist/
          if-no-files-found: error

  try-on-windows:
    needs: build
    runs-on: windows-2025
    timeout-minutes: 10
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: x86_64-pc-windows-gnu
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install the wheel and run the demo
        shell: bash
        run: |
          python -m pip install --no-index ./*.whl
          reeflex-mcp demo
