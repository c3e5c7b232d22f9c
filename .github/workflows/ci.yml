name: Test and bundle

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

env:
  PYTHONUTF8: "1"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, command: .ci/run }
          - { os: macos-latest, command: python packaging/start.py test }
          - { os: windows-latest, command: python packaging/start.py test }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/prepare
      - run: ${{ matrix.command }}

  dependencies:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { python: "3.11", resolution: lowest-direct }
          - { python: "3.13", resolution: highest }
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/prepare
        with:
          python: ${{ matrix.python }}
      - run: pip install uv
      - run: uv venv
      - run: uv pip install --resolution ${{ matrix.resolution }} --editable ".[cluster,opensmile,peers]"
      - name: Add the test tools, which leaves the rest as it is
        run: uv pip install --editable ".[dev]"
      - run: .venv/bin/pytest -q -n 2

  wheel:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/prepare
      - name: Build the source archive, and the wheel from that
        run: pip install build && python -m build
      - run: python -m venv "$RUNNER_TEMP/clean" && "$RUNNER_TEMP/clean/bin/pip" install dist/*.whl
      - run: python packaging/bundle/smoke.py "$RUNNER_TEMP/clean/bin/alcurio"
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-and-source
          path: dist/

  bundle:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A bundle runs on no older C library than the one it was built with.
          - os: ubuntu-latest
            container: ubuntu:22.04
            folder: Alcurio
            program: alcurio
            archive: gztar
          - { os: macos-latest, folder: Alcurio.app, program: Contents/MacOS/alcurio, archive: gztar }
          - { os: windows-latest, folder: Alcurio, program: alcurio.exe, archive: zip }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 40
    steps:
      - name: Give the container what a runner has, and a Python built for its own C library
        if: matrix.container
        run: |
          apt-get update -qq
          DEBIAN_FRONTEND=noninteractive apt-get install -y -qq binutils ca-certificates lsb-release python3 sudo
          echo "AGENT_TOOLSDIRECTORY=/opt/python-for-container" >> "$GITHUB_ENV"
      - uses: actions/checkout@v4
      - uses: ./.github/actions/prepare
      - run: pip install --constraint requirements.lock --editable ".[bundle]"
      - run: pyinstaller packaging/bundle/alcurio.spec
      - run: python packaging/bundle/smoke.py dist/${{ matrix.folder }}/${{ matrix.program }}
      - name: Pack it, since an artifact keeps neither links nor permissions
        shell: python
        run: |
          import shutil
          shutil.make_archive("packed/Alcurio-${{ runner.os }}-${{ runner.arch }}", "${{ matrix.archive }}", "dist", "${{ matrix.folder }}")
      - uses: actions/upload-artifact@v4
        with:
          name: Alcurio-${{ runner.os }}
          path: packed/

  desktop-files:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
      - run: apt-get update -qq && apt-get install -y -qq appstream desktop-file-utils shellcheck
      - run: desktop-file-validate packaging/desktop/alcurio.desktop
      - run: appstreamcli validate --no-net packaging/desktop/*.metainfo.xml
      - run: shellcheck packaging/desktop/install.sh
