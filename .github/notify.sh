#!/usr/bin/env bash
# Put a text into the one open issue with a label, which is opened if there is none.
set -euo pipefail
label=$1 title=$2 body=$3

open=$(gh issue list --label "$label" --state open --limit 1 --json number --jq '.[].number')
if [ -n "$open" ]; then
  gh issue edit "$open" --body-file "$body"
else
  gh label create "$label" --force --description "$title"
  gh issue create --label "$label" --title "$title" --body-file "$body"
fi
