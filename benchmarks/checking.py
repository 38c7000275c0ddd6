"""What the evidence for `safe` costs: `check` on healthy public models, against 1f39589."""

import io
import subprocess
import sys
import tarfile
from pathlib import Path

from benchmarks.common import TFMATRIX, ratio, timed

ROOT = Path(__file__).resolve().parents[1]
#: The last commit whose `check` did not search for inputs.
BEFORE = "1f39589"
PUBLIC = ROOT.parent / "shared"
HEALTHY = """
    models/counter models/half_plus_three models/hp2_2017 models/hp2_mkl models/hp2_tf2
    models/hp2_trt models/matrix_hp2 models/rust_regr_2017 models/rust_regr_2021
    shipped/basic_pitch/nmp.tflite shipped/cppflow/frozen.pb shipped/hand_gesture shipped/tf2onnx
    public/dtln/model_1.tflite public/hub/half_plus_two_v1.tar.gz public/tiny/ad01.h5
    public/tiny/model_ToyCar.tflite
""".split()


def measure(folder):
    if not PUBLIC.is_dir():
        print(
            "check: left out, since the public models are not beside the checkout", file=sys.stderr
        )
        return
    archive = subprocess.check_output(
        ["git", "archive", BEFORE, "harness", "matrix.yaml"], cwd=ROOT
    )
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder / "before", filter="data")
    command = [*TFMATRIX, "check", *(PUBLIC / name for name in HEALTHY), "--tf", "2.22.0"]
    uses = ["--use", "serve,predict"]  # nothing else was checked then
    timed(folder, [*command, *uses])  # this builds the environments
    now, before = (
        timed(folder, [*command, *more, "--no-cache"], PYTHONPATH=tree / "harness")
        for tree, more in ((ROOT, uses), (folder / "before", []))
    )
    yield ratio(f"check on healthy public models / the same on {BEFORE}", now, before, most=1.5)
