"""Score the comparison: false alarms on healthy networks, and planted errors that it catches."""

import json
import shutil
import subprocess
from collections import Counter
from dataclasses import replace

import numpy as np
from tfmatrix.config.case import read_case
from tfmatrix.config.project import load_project
from tfmatrix.jobs.comparing import shaking
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.progress import Progress
from tfmatrix.model.versions import parse_terms
from tfmatrix.run.executor import open_run
from tfmatrix.run.planner import Axes
from tfmatrix.run.runner import Machine
from tfmatrix.steps.attempt import Attempt
from tfmatrix.worker.compare import noise
from tfmatrix.worker.compare.comparison import Comparison
from tfmatrix.worker.data.calls import Call, read_answers, read_rules
from tfmatrix.worker.data.tensors import Tensor
from tfmatrix.worker.messages import Compared, Shaking

from benchmarks import large_model
from benchmarks.common import RIVALS, TFMATRIX, Figure, timed

OLD, NEW = "2.15.1", "2.22.0"
PLAIN, ONEDNN = "cpu-no-onednn", "cpu-onednn"
#: Each is compared with the plain call on the older release, without oneDNN.
CANDIDATES = (
    (OLD, ONEDNN, "load"),
    (OLD, PLAIN, "jit_compile"),
    (NEW, PLAIN, "load"),
    (NEW, ONEDNN, "load"),
    (NEW, PLAIN, "jit_compile"),
)
#: The shape of each network's rows. Those with one axis of this length take ids.
TOKENS = 24
SHAPES = {
    **dict.fromkeys(("mobilenet", "resnet", "detector", "vision_transformer"), (64, 64, 3)),
    **dict.fromkeys(("u_net", "mixed_float16"), (32, 32, 3)),
    **dict.fromkeys(("gru_tagger", "transformer"), (TOKENS,)),
    **dict.fromkeys(("lstm", "mixed_bfloat16"), (40, 16)),
    "spectrum": (8000,),
    "amounts": (20,),
}
ROWS, PLANTED = 16, 300


def floats(folder):
    files, alarms, caught = _write_cases(folder), [], {}
    project = load_project(folder)
    with open_run(project, Machine(backend="venv"), Progress()) as (planner, executor):
        old, new = planner.resolve(parse_terms([OLD, NEW]))
        axes = Axes([old, new], [project.devices[name] for name in (PLAIN, ONEDNN)], [old])
        cases = [read_case(file, project) for file in files]
        cells = {(c.case.id, str(c.reader), c.device.name): c for c in planner.plan(cases, axes)}
        plan = [
            replace(cell, steps={step: "save"}, control=cells[case.id, OLD, PLAIN])
            for release, device, step in CANDIDATES
            for case in cases
            for cell in [cells[case.id, release, device]]
        ]
        records = {}
        for step in ("load", "jit_compile"):
            some = [cell for cell in plan if step in cell.steps]
            records |= {(k, step): r.steps[step] for k, r in executor.execute_all(some).items()}
        for (name, step), record in records.items():
            alarms += [f"{name} {step}: {record.message}"] * (record.outcome is not Outcome.OK)
        for case in cases:
            answers = records[cells[case.id, NEW, ONEDNN].id, "load"].products["answers"]
            caught |= _caught(case.id, cells[case.id, OLD, PLAIN], answers, executor.jobs)
    noisy = sum(any(o.within_noise for o in record.outputs.values()) for record in records.values())
    detail = f"{len(records)} comparisons of {len(cases)} networks, {noisy} of which needed noise"
    yield Figure("false alarms", len(alarms), "; ".join([detail, *alarms]), most=0)
    shares = {key: np.mean(list(hits.values())) for key, hits in caught.items()}
    detail = ", ".join(f"{key} {share:.2f}" for key, share in shares.items())
    yield Figure("errors of 1% caught, mean over outputs", np.mean([*shares.values()]), detail, 0.8)
    beside = [hit for place, hit in caught["amounts/output_0"].items() if place[-1] >= 2]
    yield Figure(
        "those in probabilities beside amounts", np.mean(beside), f"{len(beside)} tried", 1
    )


def _write_cases(folder):
    shutil.copy(RIVALS / "architectures.py", folder)
    steps, ids = ["load", "jit_compile"], {"generate": "uniform", "low": 1, "high": 1000}
    cases = {}
    for name, shape in SHAPES.items():
        dtype, how = ("int32", ids) if shape == (TOKENS,) else ("float32", {"generate": "uniform"})
        cases[name] = {
            "model": "architectures.py:export",
            "params": {"name": name, "shape": shape, "dtype": dtype},
            "calls": {"inputs": {"x": how | {"shape": [ROWS, *shape]}}},
        }
    (folder / "bert").mkdir(exist_ok=True)
    if not (folder / "bert" / "model").exists():
        large_model.save(folder / "bert")
    tokens = {"generate": "uniform", "shape": [ROWS, large_model.TOKENS], "low": 1000}
    inputs = {
        "input_ids": tokens | {"high": 20_000},
        "attention_mask": tokens | {"low": 1, "high": 2},
    }
    cases["distilbert"] = {"saved_model": "bert/model", "calls": {"inputs": inputs}}
    for name, case in cases.items():
        (folder / f"{name}.yaml").write_text(json.dumps({"title": name, "steps": steps, **case}))
    return [folder / f"{name}.yaml" for name in cases]


def _caught(name, cell, answers, jobs):
    """For each output that is computed in float32: whether an error shows, by its place."""
    calls = Attempt(cell, jobs).calls()
    rules = read_rules(str(jobs.folder(calls.folder)))
    rules = {key: rule for key, rule in rules.items() if rule.bits == 24}
    if not rules:
        return {}
    wanted = Shaking(dict.fromkeys(rules, (0,)), dict.fromkeys(rules, 24))
    measured = jobs.run(shaking(calls.asking, wanted)).products["noise"]
    noises = noise.read([str(jobs.folder(measured))])
    (right,), (got,) = (
        read_answers(str(jobs.folder(n))) for n in (calls.references["reference"], answers)
    )
    found, random = {}, np.random.default_rng(0)
    for key, rule in rules.items():
        places, hits = np.argwhere(right[key].array != 0), found.setdefault(f"{name}/{key}", {})
        for place in map(tuple, random.permutation(places)[:PLANTED]):
            wrong = got[key].array.copy()
            wrong[place] *= 1.01
            answer, call = {key: Tensor("float32", wrong)}, Call({}, {key: right[key]})
            result = Comparison([call], [answer], {key: rule}, noise=noises).outputs[key].result
            hits[place] = result is Compared.DIFFERS
    return found


def quantized(folder):
    shutil.copy(RIVALS / "architectures.py", folder)
    (folder / "made").mkdir()
    case = {"title": "Quantized", "model": "architectures.py:quantize", "steps": "save"}
    (folder / "save.yaml").write_text(json.dumps(case | {"params": {"to": str(folder / "made")}}))
    timed(folder, [*TFMATRIX, "run", "save.yaml", "--tf", OLD, "--allow", "made", "--no-cache"])
    (healthy, ratios), (scaled, faults) = (
        _check(folder / "made", rows) for rows in ("rows", "scaled")
    )
    detail = (
        f"of {healthy.total()}; errors of {min(ratios):.2f} to {max(ratios):.2f} times the noise"
    )
    yield Figure("healthy quantized files that are unsafe", healthy["unsafe"], detail, most=0)
    yield Figure("those that are unknown", healthy["unknown"], f"of {healthy.total()}", most=1)
    detail = f"{dict(scaled)}; errors of {min(faults):.2f} to {max(faults):.2f} times the noise"
    yield Figure("those that are safe with inputs scaled by 0.9", scaled["safe"], detail, most=0)


def _check(folder, rows):
    inputs = [word for file in sorted((folder / rows).iterdir()) for word in ("--inputs", file)]
    command = [*TFMATRIX, "check", "models", "--tf", NEW, "--out", f"{rows}-results", *inputs]
    subprocess.run(command, cwd=folder, capture_output=True, check=False)
    matrix = json.loads((folder / f"{rows}-results" / "matrix.json").read_text())
    outputs = (o for c in matrix["cells"] for s in c["steps"] for o in s["outputs"].values())
    ratios = [output.get("noise_ratio", 0) for output in outputs]
    return Counter(model["answer"] for model in matrix["check"]["models"]), ratios
