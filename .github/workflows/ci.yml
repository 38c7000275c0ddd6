name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  quick:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: pipx run nox -s lint unit

  real:
    name: real (${{ matrix.part }})
    needs: quick
    strategy:
      fail-fast: false
      matrix:
        include:
          - {part: venv, marks: not docker and not browser}
          - {part: docker, marks: docker}
          - {part: browser, marks: browser}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with: # the tests download no Python; the last one is `python3`
          python-version: |
            3.8
            3.10
            3.11
      - name: Make room for the environments
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet /usr/local/.ghcup
      - run: sudo apt-get update -qq && sudo apt-get install -qq mesa-vulkan-drivers
      - name: Let the tests of a full disk mount a small one
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - uses: actions/cache@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with: # the environments alone, so that every step is measured again
          path: |
            ~/.cache/tfmatrix/tfmatrix-cache.txt
            ~/.cache/tfmatrix/locks
            ~/.cache/tfmatrix/stamps
            ~/.cache/tfmatrix/venvs
          key: environments-${{ matrix.part }}-${{ hashFiles('harness/tfmatrix/envs/**', 'matrix.yaml') }}
          restore-keys: environments-${{ matrix.part }}-
      - run: pipx run nox -s tests -- tests/real -n 2 --dist=loadfile -m "not long and $MARKS"
        env:
          MARKS: ${{ matrix.marks }}

  touched-cases:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: pipx run nox -s touched -- "$BASE"
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
          TFMATRIX_CACHE_BUDGET: 6GB
