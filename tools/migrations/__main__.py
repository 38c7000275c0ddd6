"""The command exits 1 if a migrated file is wrong, or if under 95% of the models migrate."""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from tools.migrations.running import Result, applications, generated

_LEAST_SHARE = 0.95


def report(results: Sequence[Result]) -> Iterator[str]:
    for one in results:
        said = one.said
        reasons = [*said["blockers"], *said["lost"], *said.get("proof", {}).get("reasons", ())]
        if one.is_wrong or reasons:
            what = f"WRONG by {one.drift:.2g}" if one.is_wrong else said["uses"] or "refused"
            yield f"{said['model']}: {what}: {reasons[0]['message'][:200] if reasons else ''}"
    written = [one for one in results if one.drift is not None]
    training = Counter(one.said["uses"]["train"] for one in written if "train" in one.said["uses"])
    wrong = sum(one.is_wrong for one in results)
    yield f"Migrated: {len(written)} of {len(results)}. Wrong: {wrong}. Training: {dict(training)}."


def main() -> int:
    parser = argparse.ArgumentParser(prog="nox -s migrations --", description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="chooses the models (default: 0)")
    parser.add_argument("--count", type=int, default=500, help="how many models (default: 500)")
    parser.add_argument("--applications", action="store_true", help="keras.applications instead")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keeps the models and results")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="tfmatrix-migrations-") as scratch:
        root = (args.keep or Path(scratch)).resolve()
        if root.is_file() or (root.exists() and any(root.iterdir())):
            parser.error(f"--keep needs a new or empty folder, and {args.keep} is not one")
        root.mkdir(parents=True, exist_ok=True)
        results = (
            applications(root) if args.applications else generated(root, args.seed, args.count)
        )
    print(*report(results), sep="\n")
    share = sum(one.drift is not None for one in results) / len(results)
    return int(share < _LEAST_SHARE or any(one.is_wrong for one in results))


if __name__ == "__main__":
    sys.exit(main())
