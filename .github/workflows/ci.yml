name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@11bd71901bbe5b1630ceea73d27597364c9af683 # v4.2.2
        with:
          persist-credentials: false
      - uses: actions/setup-python@a26af69be951a213d495a4c3e4e4022e16d87065 # v5.6.0
        with: # the tests download no Python; the last one is `python3`
          python-version: |
            3.8
            3.10
            3.11
      - name: Make room for the environments
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet /usr/local/.ghcup
      - run: sudo apt-get update -qq && sudo apt-get install -qq mesa-vulkan-drivers
      - run: .ci/run

  touched-cases:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@11bd71901bbe5b1630ceea73d27597364c9af683 # v4.2.2
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: pipx run nox -s touched -- "$BASE"
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
          TFMATRIX_CACHE_BUDGET: 6GB
