#!/usr/bin/env bash
# Merge the shards in a folder, write the site to site/, and keep the run on the `published` branch.
# Prints `status=N`, the exit code of `collect`, and `unresolved=N`, a count of cells.
set -euo pipefail
shopt -s nullglob
exec 3>&1 1>&2
here=$(dirname "$0")

# With a single artifact there is no folder for each.
plan=$1/plan/plan.json
[ -f "$plan" ] || plan=$1/plan.json
status=0
tfmatrix collect --plan "$plan" "$1"/shard-*/matrix.json --out results/latest || status=$?
[ "$status" != 2 ] || exit 2

"$here/published.sh" get published published
flags=()
[ ! -d published ] || flags=(--previous published)
# A night does not measure these, so the site shows the committed runs, with their own dates.
for run in results/{attributes,converted,heavy,targets}; do
  [ ! -d "$run" ] || flags+=(--also "$run")
done
tfmatrix report results/latest --out site "${flags[@]}"
"$here/published.sh" put published site results/latest

# The last GPU night, however long ago it was.
"$here/published.sh" get published-gpu site/gpu
[ ! -d site/gpu ] || tfmatrix report site/gpu --out site/gpu

echo "status=$status" >&3
echo "unresolved=$(jq '[.cells[] | select(.verdict == "unresolved")] | length' results/latest/matrix.json)" >&3
