"""The command exits 1 if a trap is safe or too few twins are, and 3 if it could not measure."""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from tfmatrix.errors import Fault

from tools.traps.running import MOVES, build, check
from tools.traps.scoring import passed, report


def measure(root: Path, seed: int, count: int, moves: Sequence[str]) -> bool:
    print(f"Seed {seed}: building traps for {', '.join(moves)}.", flush=True)
    specimens, dropped = build(root, seed, count, moves)
    for line in dropped:
        print(f"dropped: {line}")
    print(f"Pairs that the plain script did not confirm: {len(dropped)}.", flush=True)
    checked = check(root, specimens)
    print("", *report(checked), sep="\n")
    return passed(checked)


def main() -> int:
    parser = argparse.ArgumentParser(prog="nox -s traps --", description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="chooses the traps (default: 0)")
    parser.add_argument("--count", type=int, default=200, help="how many traps (default: 200)")
    parser.add_argument("--move", action="append", choices=MOVES, help="only these (default: all)")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keeps the models and results")
    args = parser.parse_args()
    if args.seed < 0 or args.count < 1:
        parser.error("--seed must be at least 0, and --count at least 1")
    if args.keep and args.keep.exists() and (args.keep.is_file() or any(args.keep.iterdir())):
        parser.error(f"--keep needs a new or empty folder, and {args.keep} is not one")
    with tempfile.TemporaryDirectory(prefix="tfmatrix-traps-") as scratch:
        root = (args.keep or Path(scratch)).resolve()
        root.mkdir(parents=True, exist_ok=True)
        try:
            return 0 if measure(root, args.seed, args.count, args.move or [*MOVES]) else 1
        except Fault as error:
            print(error, file=sys.stderr)
            return 3


if __name__ == "__main__":
    sys.exit(main())
