#!/usr/bin/env bash
# Keep the last run on a branch, for the next night to resume from.
#   get BRANCH FOLDER   writes the run to FOLDER, which is not made if there is no such branch
#   put BRANCH SITE [RESULTS]   replaces the branch with one commit that holds this site's results.
#                       A large site has few logs, so they are taken from the run's own folder.
set -euo pipefail
action=$1 branch=$2 folder=$3

if [ "$action" = get ]; then
  found=$(git ls-remote origin "refs/heads/$branch")
  if [ -n "$found" ]; then
    git fetch --quiet --depth 1 origin "refs/heads/$branch"
    mkdir "$folder"
    git archive FETCH_HEAD | tar -x -C "$folder"
  fi
  exit
fi

kept=$(mktemp -d)
trap 'rm -rf "$kept"' EXIT
# GitHub refuses a file of over 100 MB. A large site's is packed already.
stored=$folder/matrix.json
[ -f "$stored" ] || stored=$stored.gz
gzip -dcf "$stored" | gzip -n > "$kept/matrix.json.gz"
copy() {
  gzip -dc "$kept/matrix.json.gz" | jq -r "$2" | sort -u |
    tar -c -C "$1" --ignore-failed-read -T - | tar -x -C "$kept"
}
copy "$folder" '"history.json", (.environments[].lock // empty)'
# The logs of steps that passed are most of a run's bytes, and hardly anyone reads them.
copy "${4:-$folder}" '(.cells[].steps[] | select(.outcome != "ok") | .log // empty)'
git init --quiet "$kept"
git -C "$kept" add .
git -C "$kept" -c user.name=tfmatrix -c user.email= commit --quiet -m "Publish a run"
git fetch --quiet "$kept" HEAD
git push --quiet --force origin "FETCH_HEAD:refs/heads/$branch"
