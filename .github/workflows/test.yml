name: test
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: |
            3.9
            3.x
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - if: runner.os == 'Windows' # uv finds the Python 3.9 that is not on the PATH by name
        run: python -m pip install uv
      - if: runner.os == 'Linux' # for bash 4.4 and zsh
        uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: scripts/test
        shell: bash
