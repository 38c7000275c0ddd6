name: Nightly on a GPU

# A workflow of its own, since a job waits for a day when its runner is offline.
on:
  schedule:
    - cron: "23 21 * * *"
  workflow_dispatch:

permissions: {}

concurrency:
  group: nightly-gpu
  cancel-in-progress: true

jobs:
  measure:
    if: vars.TFMATRIX_GPU == 'true'
    runs-on: [self-hosted, gpu]
    timeout-minutes: 330
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.11"
      - run: python -m venv .venv && .venv/bin/pip install .
      # Exit 1 is no failure here: the cases' expectations were measured on processors.
      - run: timeout 5h .venv/bin/tfmatrix run --profile gpu --no-cache --out gpu || [ $? = 1 ]
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: gpu
          path: gpu
          overwrite: true

  publish:
    needs: measure
    if: ${{ !cancelled() && needs.measure.result != 'skipped' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write # the `published-gpu` branch
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
      - run: pipx install .
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: gpu
          path: gpu
      - run: |
          .github/published.sh get published-gpu published
          previous=()
          [ ! -d published ] || previous=(--previous published)
          tfmatrix report gpu --out site "${previous[@]}"
          cat site/summary.md >> "$GITHUB_STEP_SUMMARY"
          .github/published.sh put published-gpu site
