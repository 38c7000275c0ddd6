"""What it costs to check serving, predicting and training, against checking one of them."""

import json
import shutil

from benchmarks.common import RIVALS, TFMATRIX, ratio, timed

#: On this move each use is safe, so no cause is looked for.
MOVE = "--baseline 2.10.0 --tf 2.15.1"


def measure(folder):
    shutil.copy(RIVALS / "models.py", folder)
    (folder / "made").mkdir()
    case = {"title": "Trained", "model": "models.py:trained", "steps": "save"}
    case["params"] = {"to": str(folder / "made" / "classifier")}
    (folder / "save.yaml").write_text(json.dumps(case))
    timed(
        folder, [*TFMATRIX, "run", "save.yaml", "--tf", "2.10.0", "--allow", "made", "--no-cache"]
    )
    command = [*TFMATRIX, "check", "made/classifier", *MOVE.split(), "--no-cache"]
    timed(folder, command)  # this builds the environments
    every = timed(folder, command)
    for use in ("serve", "predict", "train"):
        one = timed(folder, [*command, "--use", use])
        yield ratio(f"check of all three uses / of {use} alone", every, one, most=2)
