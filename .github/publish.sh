#!/usr/bin/env bash
# Merge the shards in a folder, write the site to site/, and keep the run on the `published` branch.
# Prints `status=N`, the exit code of `collect`.
set -euo pipefail
shopt -s nullglob
exec 3>&1 1>&2

# With a single artifact there is no folder for each.
plan=$1/plan/plan.json
[ -f "$plan" ] || plan=$1/plan.json
status=0
tfmatrix collect --plan "$plan" "$1"/shard-*/matrix.json --out results/latest || status=$?
[ "$status" != 2 ] || exit 2

previous=()
branch=$(git ls-remote origin refs/heads/published)
if [ -n "$branch" ]; then
  git fetch --depth 1 origin published
  git worktree add --detach published FETCH_HEAD
  previous=(--previous published)
else
  git init published
fi
tfmatrix report results/latest --out site "${previous[@]}"

cp site/matrix.json site/history.json published
git -C published add matrix.json history.json
git -C published -c user.name=tfmatrix -c user.email= commit --allow-empty -m "Publish a run"
git fetch ./published HEAD
git push origin FETCH_HEAD:refs/heads/published
echo "status=$status" >&3
