name: Nightly

on:
  schedule:
    - cron: "23 3 * * *"
  workflow_dispatch:

permissions: {}

concurrency: nightly

env:
  # A hosted runner promises 14 GB of disk, and an image needs twice its size while it is built.
  TFMATRIX_CACHE_BUDGET: 5GB

jobs:
  plan:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
    outputs:
      shards: ${{ steps.plan.outputs.shards }}
    steps:
      - uses: actions/checkout@11bd71901bbe5b1630ceea73d27597364c9af683 # v4.2.2
        with:
          persist-credentials: false
      - run: pipx install .
      - id: plan
        env:
          DEVICES: ${{ vars.TFMATRIX_GPU == 'true' && 'cpu,gpu' || 'cpu' }}
        run: |
          shards=$(tfmatrix plan --profile nightly --device "$DEVICES" --shards 16 --out plan --json)
          echo "shards=$shards" >> "$GITHUB_OUTPUT"
      - uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        with:
          name: plan
          path: plan

  shard:
    name: shard ${{ matrix.shard }}
    needs: plan
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.plan.outputs.shards) }}
    runs-on: ${{ matrix.gpu && fromJSON('["self-hosted", "gpu"]') || 'ubuntu-24.04' }}
    timeout-minutes: 330
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@11bd71901bbe5b1630ceea73d27597364c9af683 # v4.2.2
        with:
          persist-credentials: false
      - run: pipx install --force .
      - uses: actions/download-artifact@d3f86a106a0bac45b974a628896c90dbdf5c8093 # v4.3.0
        with:
          name: plan
          path: plan
      # Stopped in time, it still writes what it has measured.
      - env:
          SHARD: ${{ matrix.shard }}
        run: timeout 5h tfmatrix run --plan plan --shard "$SHARD" --out shard
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        with:
          name: shard-${{ strategy.job-index }}
          path: shard
          overwrite: true
          retention-days: 7

  hunt:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    permissions:
      contents: read
    env:
      TFMATRIX_BACKEND: venv
    defaults:
      run:
        shell: bash # with pipefail
    steps:
      - uses: actions/checkout@11bd71901bbe5b1630ceea73d27597364c9af683 # v4.2.2
        with:
          persist-credentials: false
      - run: pipx install .
      - run: pipx run nox -s op_rows -- uncovered | tee -a "$GITHUB_STEP_SUMMARY"
      # Exit 1 means new findings, which are for a person to read and hold nothing back.
      - run: |
          tfmatrix hunt --tf latest,nightly --seed "$(date -u +%Y%m%d)" --minutes 30 --out hunt \
            | sed 's/^/    /' | tee -a "$GITHUB_STEP_SUMMARY" || [ $? = 1 ]
      - uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        with:
          name: hunt
          path: hunt
          overwrite: true

  collect:
    needs: [plan, shard]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write # the `published` branch
      issues: write
    outputs:
      status: ${{ steps.collect.outputs.status }}
      # Artifacts outlive an attempt, and Pages refuses to choose between two of one name.
      pages: pages-${{ github.run_attempt }}
    steps:
      - uses: actions/checkout@11bd71901bbe5b1630ceea73d27597364c9af683 # v4.2.2
      - run: pipx install .
      - uses: actions/download-artifact@d3f86a106a0bac45b974a628896c90dbdf5c8093 # v4.3.0
        with:
          path: artifacts
      - id: collect
        run: .github/publish.sh artifacts >> "$GITHUB_OUTPUT"
      - run: cat site/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-pages-artifact@56afc609e74202658d3ffba0e8f6dda462b719fa # v3.0.1
        with:
          name: pages-${{ github.run_attempt }}
          path: site
      - if: steps.collect.outputs.status == '1'
        continue-on-error: true # a repository without issues still gets its table
        env:
          GH_TOKEN: ${{ github.token }}
        run: .github/notify.sh site/summary.md

  deploy:
    needs: collect
    if: ${{ !cancelled() && needs.collect.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@d6db90164ac5ed86f2b6aed7e0febac5b3c0c03e # v4.0.5
        with:
          artifact_name: ${{ needs.collect.outputs.pages }}
      - name: Fail on a surprise or a lost shard, now that the table is up
        env:
          STATUS: ${{ needs.collect.outputs.status }}
        run: exit "$STATUS"
