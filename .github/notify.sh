#!/usr/bin/env bash
# Put a summary into the one open issue about surprises, which is opened if there is none.
set -euo pipefail

label=nightly-surprise
open=$(gh issue list --label "$label" --state open --limit 1 --json number --jq '.[].number')
if [ -n "$open" ]; then
  gh issue edit "$open" --body-file "$1"
else
  gh label create "$label" --force --description "The nightly run measured something unexpected"
  gh issue create --label "$label" --title "The nightly run has surprises" --body-file "$1"
fi
