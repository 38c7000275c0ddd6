"""Upgrade what earlier releases stored, as it is read. No other module knows the old forms."""

import itertools
import re
import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any

from tfmatrix.errors import Fault
from tfmatrix.files import digest, file_digest
from tfmatrix.model.case import Case, Export, Variant
from tfmatrix.model.outcomes import FAILURES, Outcome
from tfmatrix.model.records import failure_key
from tfmatrix.results.identity import DIGITS, case_digest
from tfmatrix.steps.registry import HARNESS
from tfmatrix.worker.formats import SAVED_MODEL
from tfmatrix.worker.messages import OutputResult, OutputRule

Data = dict[str, Any]
_ISOLATION = {"docker": "container", "venv": "none"}
_ON_A_RUNTIME = frozenset({"iree", "tflite", "tflite_load"})
#: The options of these two steps, with their defaults, as the first digest of a case knew them.
_IREE = {"toolchain": None, "target": None, "import_type": "savedmodel_v1", "exported_names": ()}
_TFLITE = ("quantize", "float16", "int8", "select_tf_ops", "custom_ops", "convert_on_reader")


def upgrade_cell(cell: Data) -> Data:
    """A cell of `matrix.json` from before jobs had versions."""
    if "versions" in cell or "verdict" not in cell:
        return cell
    if toolchain := cell.pop("toolchain", None):
        runtimes = cell.get("runtimes") or {}
        if not f"{runtimes.get('iree')}.".startswith(f"{toolchain}."):
            cell["runtimes"] = {**runtimes, "iree": toolchain}
    for step in (step for step in cell["steps"] if step["outcome"] in FAILURES):
        outputs = {k: OutputResult(one["result"]) for k, one in (step.get("outputs") or {}).items()}
        ending = Outcome(step["outcome"]), step.get("phase"), step.get("message")
        step.setdefault("failure", failure_key(*ending, outputs))
    if any(step.get("environments") for step in cell["steps"]):
        cell["versions"] = {HARNESS: 0}
    return cell


def upgrade_matrix(data: Data) -> None:
    """`matrix.json`, whose cells have been upgraded and checked."""
    run, cells = data.get("run") or {}, data["cells"]
    if run.get("backend") in _ISOLATION:
        run.setdefault("isolation", _ISOLATION[run["backend"]])
    if not (run.get("rules") or data.get("own_builds")):
        data["own_builds"] = {k: v for cell in cells for k, v in _own_builds(cell).items()} or None
    if not data.get("check") and any(cell.inputs or cell.not_checked for cell in cells[:1]):
        data["check"] = _answer(cells)
    for model in (data.get("check") or {}).get("models", ()):
        if model.get("waiver"):
            model["waiver"].setdefault("answers", ["unsafe", "unknown"])


def upgrade_plan(data: Data) -> None:
    """A runtime's release counted otherwise in a cell's digest, so only its case's is checked."""
    if not all(len(case.get("digest") or "") == DIGITS for case in data["cases"].values()):
        data["cells"] = [
            replace(cell, digest=None) if _ON_A_RUNTIME.intersection(cell.steps) else cell
            for cell in data["cells"]
        ]


def upgrade_history(data: Data) -> None:
    """A change named its variant only in its cell's id."""
    for change in (change for run in data.get("runs", ()) for change in run["changes"]):
        if change.get("variant") is None:
            labels = change["cell"].rpartition("@")[0].removeprefix(change["case"])[1:-1]
            pairs = (text.partition("=") for text in re.split(r",(?=[^\s,=]+=)", labels) if text)
            change["variant"] = {key: value for key, _, value in pairs}


def digests_of(case: Case) -> set[str]:
    """The digests under which results, plans and ledgers may have stored this very case."""
    return set(filter(None, [case_digest(case), _first_digest(case)]))


def comparable(one: str | None, other: str | None) -> bool:
    """Whether two stored digests were worked out in the same way."""
    return len(one or "") == len(other or "")


def _own_builds(cell: Any) -> dict[str, str]:
    """Only the rerun commands said where a wheel is."""
    flags = {"--tf": cell.reader, "--writer": cell.writer, "--via": cell.via or ""}
    if not any("+" in name for name in flags.values()):
        return {}
    words = itertools.pairwise(shlex.split(cell.rerun))
    return {flags[flag]: value for flag, value in words if "+" in flags.get(flag, "")}


def _answer(cells: list[Any]) -> Data:
    """The first `check` stored no answer and could miss a wrong one, so this is never `safe`."""
    bad = {(cell.case, cell.reader) for cell in cells if cell.verdict == "unexpected"}
    models = [
        {"model": name, "release": to, "answer": "unsafe" if (name, to) in bad else "unknown"}
        for name, to in dict.fromkeys((cell.case, cell.reader) for cell in cells)
    ]
    unsafe = [f"Moving to {to} is unsafe: {name} fails there." for name, to in sorted(bad)]
    again = "An earlier tfmatrix stored these results, so run `check` again for a full answer."
    answer = "unsafe" if bad else "unknown"
    return {"answer": answer, "sentence": " ".join([*unsafe, again]), "models": models}


def _first_digest(case: Case) -> str | None:
    def contents(source: Export | Path) -> list[str]:
        if isinstance(source, Export):
            return list(map(file_digest, source.named))
        if case.format != SAVED_MODEL:
            return list(map(file_digest, case.sources[0][1] or ()))
        files = sorted(source.glob("saved_model.pb*")) + sorted(source.glob("variables/*.index"))
        return list(map(file_digest, files))

    try:
        model = contents(case.model)
        custom = [*contents(case.custom), case.custom.function] if case.custom else []
    except (OSError, Fault):
        return None
    tflite = case.variants[0].options.get("tflite")
    optional = {
        "custom": custom,
        "downloads": [(download.name, download.sha256) for download in case.requires.downloads],
        "format": case.format != SAVED_MODEL and case.format.name,
        **{key: getattr(tflite, key, False) for key in _TFLITE},
    }
    function = None if isinstance(case.model, Path) else case.model.function
    variants, variables = list(map(_first_variant, case.variants)), dict(case.requires.variables)
    used = [(key, value) for key, value in optional.items() if value]
    return digest(model, function, variants, case.tags, variables, *used)[:16]


def _first_variant(variant: Variant) -> Data:
    asked = {key: getattr(variant, key) for key in ("labels", "params", "signature", "tolerance")}
    asked["calls"] = [
        {key: value for key, value in vars(call).items() if value or key in ("inputs", "outputs")}
        for call in variant.calls
    ]
    iree, usual = variant.options.get("iree"), vars(OutputRule())
    asked["iree"] = {key: getattr(iree, key, default) for key, default in _IREE.items()}
    if (route := getattr(iree, "route", "importer")) != "importer":
        asked["iree"]["route"] = route
    if getattr(variant.options.get("keras_load"), "predict", False):
        asked["KerasOptions"] = {"predict": True}
    rules = variant.outputs.items()
    outputs = {key: {k: v for k, v in vars(rule).items() if v != usual[k]} for key, rule in rules}
    return asked | ({"outputs": outputs} if outputs else {})
