name: Nightly

on:
  schedule:
    - cron: "23 3 * * *"
  workflow_dispatch:

permissions: {}

concurrency: nightly

env:
  # A hosted runner promises 14 GB of disk. Images in use, and builds, come on top of the budget.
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
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
      - run: pipx install .
      - id: plan
        run: |
          .github/published.sh get published published
          earlier=()
          [ ! -d published ] || earlier=(--resume published --costs published)
          plan=$(tfmatrix plan --profile nightly "${earlier[@]}" --shards 16 --out plan --json)
          shards=$(python3 -c 'import json, sys; print(json.dumps(json.load(sys.stdin)["shards"]))' <<< "$plan")
          echo "shards=$shards" >> "$GITHUB_OUTPUT"
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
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
    runs-on: ubuntu-24.04
    timeout-minutes: 330
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: pipx install .
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: plan
          path: plan
      # Stopped in time, it still writes what it has measured.
      - env:
          SHARD: ${{ matrix.shard }}
        run: timeout 5h tfmatrix run --plan plan --shard "$SHARD" --no-cache --out shard
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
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
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: pipx install .
      - run: pipx run nox -s op_rows -- uncovered | tee -a "$GITHUB_STEP_SUMMARY"
      # Exit 1 means new findings, which are for a person to read and hold nothing back.
      - run: |
          tfmatrix hunt --tf latest,nightly --seed "$(date -u +%Y%m%d)" --minutes 30 --out hunt \
            | sed 's/^/    /' | tee -a "$GITHUB_STEP_SUMMARY" || [ $? = 1 ]
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: hunt
          path: hunt
          overwrite: true

  traps:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    permissions:
      contents: read
    env:
      TFMATRIX_BACKEND: venv
    defaults:
      run:
        shell: bash # with pipefail
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      # The summary names the seed, which builds the same models again.
      - run: |
          pipx run nox -s traps -- --seed "$(date -u +%Y%m%d)" \
            | sed 's/^/    /' | tee -a "$GITHUB_STEP_SUMMARY"

  long:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    permissions:
      contents: read
    env:
      TFMATRIX_CACHE_BUDGET: 40GB # as in CI, so that no test evicts the next one's environment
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
      - run: pipx run nox -s tests -- tests/real -m long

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
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
      - run: pipx install .
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          path: artifacts
      - id: collect
        run: .github/publish.sh artifacts >> "$GITHUB_OUTPUT"
      - run: cat site/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-pages-artifact@fc324d3547104276b827a68afc52ff2a11cc49c9 # v5.0.0
        with:
          name: pages-${{ github.run_attempt }}
          path: site
      - if: steps.collect.outputs.status == '1'
        continue-on-error: true # a repository without issues still gets its table
        env:
          GH_TOKEN: ${{ github.token }}
        run: .github/notify.sh nightly-surprise "The nightly run has surprises" site/summary.md
      - if: steps.collect.outputs.unresolved != '0'
        continue-on-error: true
        env:
          GH_TOKEN: ${{ github.token }}
        run: .github/notify.sh nightly-fault "The nightly run did not measure everything" site/summary.md

  no-table:
    needs: [plan, collect]
    if: ${{ !cancelled() && needs.collect.result != 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
      issues: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - env:
          GH_TOKEN: ${{ github.token }}
          RUN: ${{ github.server_url }}/${{ github.repository }}/actions/runs/${{ github.run_id }}
        run: |
          echo "No table was published. The cause is in $RUN." > body.md
          .github/notify.sh nightly-fault "The nightly run did not measure everything" body.md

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
        uses: actions/deploy-pages@cd2ce8fcbc39b97be8ca5fce6e763baed58fa128 # v5.0.0
        with:
          artifact_name: ${{ needs.collect.outputs.pages }}
      - name: Fail on a surprise or a lost shard, now that the table is up
        env:
          STATUS: ${{ needs.collect.outputs.status }}
        run: exit "$STATUS"
