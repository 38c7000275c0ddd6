"""Run the parts that are named, or all. Exits 1 if a target is missed."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks import (
    backends,
    checking,
    comparing,
    incremental,
    large_data,
    large_model,
    migrating,
    night,
    op_rows,
    scale,
    startup,
    throughput,
    uses,
)

PARTS = {
    "startup": startup.measure,
    "scale": scale.measure,
    "baseline": throughput.against_baseline,
    "floor": throughput.against_ourselves,
    "op_rows": op_rows.measure,
    "incremental": incremental.measure,
    "night": night.measure,
    "backends": backends.containers,
    "sandbox": backends.sandbox,
    "check": checking.measure,
    "large_model": large_model.measure,
    "large_data": large_data.measure,
    "uses": uses.measure,
    "migrate": migrating.measure,
    "floats": comparing.floats,
    "quantized": comparing.quantized,
}

parser = argparse.ArgumentParser(prog="nox -s bench --", description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
names = parser.parse_args().parts or list(PARTS)
if unknown := set(names) - set(PARTS):
    parser.error(f"no such part: {', '.join(unknown)}")
missed = False
for name in names:
    with tempfile.TemporaryDirectory() as folder:
        for figure in PARTS[name](Path(folder)):
            print(figure, flush=True)
            missed |= not figure.met
sys.exit(missed)
