# Makes the archives, then installs and tests them on each system. It publishes nothing.
name: Archives

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  CMAKE_BUILD_PARALLEL_LEVEL: 3

jobs:
  dist:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: scripts/dist
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  installs:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 240
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: git config --global --add safe.directory "*" && scripts/test-installs

  linux-wheel:
    needs: dist
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        python: ["3.10", "3.11", "3.12", "3.13", "3.14"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: sudo apt-get update && sudo apt-get install -y --no-install-recommends pocl-opencl-icd
      - run: scripts/test-wheel dist/*-cp"${VERSION/./}"-*manylinux*.whl
        env:
          VERSION: ${{ matrix.python }}

  windows-wheel:
    needs: dist
    runs-on: windows-2022
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        python: ["3.10", "3.11", "3.12", "3.13", "3.14"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - uses: ./.github/actions/windows-driver
      - run: pip install "$(echo dist/*-cp"${VERSION/./}"-*win_amd64.whl)[test]"
        env:
          VERSION: ${{ matrix.python }}
      - run: python tests/installs/main_job.py
      - run: pytest --quiet --numprocesses auto
        if: matrix.python == '3.12'

  macos-wheel:
    needs: dist
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        system: [macos-15, macos-15-intel]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip wheel --no-deps --wheel-dir wheels dist/gpula-*.tar.gz
        env:
          MACOSX_DEPLOYMENT_TARGET: "11.0"
      - run: pip install "$(echo wheels/*.whl)[test]"
      - run: python -c "import gpula; print(gpula.doctor())"
      # Virtual machines on Apple silicon may have no OpenCL device; Intel's have the CPU.
      - run: python tests/installs/main_job.py && pytest --quiet --numprocesses auto
        if: runner.arch == 'X64'
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.system }}
          path: wheels

  r:
    needs: dist
    runs-on: ${{ matrix.system }}
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, windows-2022, macos-15, macos-15-intel]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - run: sudo apt-get update && sudo apt-get install -y --no-install-recommends pocl-opencl-icd
        if: runner.os == 'Linux'
      - uses: ./.github/actions/windows-driver
        if: runner.os == 'Windows'
      - uses: r-lib/actions/setup-pandoc@v2
      - uses: r-lib/actions/setup-r@v2
        with:
          use-public-rspm: true
      - uses: r-lib/actions/setup-r-dependencies@v2
      - run: R CMD check --no-manual dist/gpula_*.tar.gz
        env:
          NOT_CRAN: "true"
      - run: cat gpula.Rcheck/00install.out gpula.Rcheck/tests/testthat.Rout*
        if: failure()
