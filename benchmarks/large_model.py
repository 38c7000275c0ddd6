"""`check` of a large model, against a plain script, and against itself with another tolerance."""

import json
import shutil

import numpy as np
from tfmatrix.envs.cache import cache_root

from benchmarks.common import RIVALS, TFMATRIX, ratio, results, timed

WRITER, READER = "2.15.1", "2.22.0"
ROWS, TOKENS = 64, 32
HUB = "https://huggingface.co/distilbert/distilbert-base-uncased-finetuned-sst-2-english"
FILES = {
    "config.json": "582122c8f414793d131e10022ce9ba04e3811a9da6389137ee2f18665b4f4d15",
    "model.safetensors": "7c3919835e442510166d267fe7cbe847e0c51cd26d9ba07b89a57b952b49b8aa",
}
CHECK = [*TFMATRIX, "check", "model", "--tf", READER, "--inputs", "rows.npz", "--backend", "venv"]


def measure(folder):
    if not (folder / "model").exists():
        save(folder)
    timed(folder, CHECK)  # this builds the environments
    venvs = [cache_root() / "venvs" / name for name in results(folder)["environments"]]
    script = [RIVALS / "distilbert.py", "model", "rows.npz"]
    plain = sum(timed(folder, [venv / "bin" / "python", *script]) for venv in venvs)
    ours = timed(folder, [*CHECK, "--no-cache"])
    yield ratio("check of DistilBERT / a plain script on each release", ours, plain, most=2)
    # No earlier run has used this tolerance, so its comparisons are not in the cache.
    again = timed(folder, [*CHECK, "--tolerance", str(1e-3 + ours * 1e-9)])
    yield ratio("the same with another tolerance / the first", again, ours, most=0.1)


def save(folder):
    (folder / "saved").mkdir()
    (folder / "cases").mkdir()
    shutil.copy(RIVALS / "distilbert.py", folder / "cases")
    downloads = {
        f"sst2/{name}": {"url": f"{HUB}/resolve/main/{name}", "sha256": sha256}
        for name, sha256 in FILES.items()
    }
    case = {"title": "DistilBERT", "model": "distilbert.py:export", "steps": "save"}
    case["params"] = {"to": str(folder / "saved" / "model")}
    case["requires"] = {"packages": "transformers==4.44.2", "downloads": downloads}
    case["requires"]["as_of"] = "2024-09-01"
    (folder / "cases" / "save.yaml").write_text(json.dumps(case))
    options = ["--tf", WRITER, "--backend", "venv", "--allow", "saved", "--out", "saved/results"]
    timed(folder, [*TFMATRIX, "run", "cases", *options, "--no-cache"])
    (folder / "saved" / "model").rename(folder / "model")
    ids = np.random.default_rng(0).integers(1000, 20_000, (ROWS, TOKENS), "int32")
    np.savez(folder / "rows.npz", input_ids=ids, attention_mask=np.ones_like(ids))
