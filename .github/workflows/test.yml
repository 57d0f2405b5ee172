name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  RUSTUP_TOOLCHAIN: "1.94"

jobs:
  checks:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal -c clippy -c rustfmt -c llvm-tools
      - run: .ci/run

  wine:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal -c llvm-tools
      - run: .ci/windows

  # The NEON kernels, the files of macOS and Windows, and the oldest Python.
  systems:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04-arm }
          - { os: macos-15 }
          - { os: windows-2025, tests: -p karlin-cli --test cli }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.10"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo test --locked ${{ matrix.tests }}
      - run: python -m pip install --upgrade pip
      - run: pip install --group test --config-settings build-args=--profile=dev .
      - run: pytest
