"""What `migrate` costs, against a plain script that loads and calls the model on both releases."""

import json
import shutil

from tfmatrix.envs.cache import cache_root

from benchmarks.common import RIVALS, TFMATRIX, ratio, results, timed

BASELINE, TARGET = "2.15.1", "2.22.0"
PLAIN = """\
import numpy as np
import tensorflow as tf

model = tf.keras.models.load_model("made/resnet.h5")
model.predict(np.random.uniform(size=(2, 224, 224, 3)), verbose=0)
"""


def measure(folder):
    shutil.copy(RIVALS / "models.py", folder)
    (folder / "made").mkdir()
    case = {"title": "ResNet50", "model": "models.py:resnet", "steps": "save"}
    case["params"] = {"to": str(folder / "made" / "resnet.h5")}
    (folder / "save.yaml").write_text(json.dumps(case))
    timed(
        folder, [*TFMATRIX, "run", "save.yaml", "--tf", BASELINE, "--allow", "made", "--no-cache"]
    )
    # This builds the environments, and names them.
    timed(folder, [*TFMATRIX, "check", "made/resnet.h5", "--tf", TARGET, "--out", "results/latest"])
    venvs = [cache_root() / "venvs" / name for name in results(folder)["environments"]]
    plain = sum(timed(folder, [venv / "bin" / "python", "-c", PLAIN]) for venv in venvs)
    command = ["migrate", "made/resnet.h5", "--to", TARGET, "--out", "resnet.keras", "--no-cache"]
    ours = timed(folder, [*TFMATRIX, *command])
    yield ratio("migrate of ResNet50 / a plain script on both releases", ours, plain, most=4)
