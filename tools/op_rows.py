"""Write the generated op rows from the kernel registries. `nox -s op_rows` runs this.

With `uncovered`, it only lists the ops of the newest release and nightly that have no row. With
`derived`, it only derives the rows of attributes and of converters from those that are there.
"""

from __future__ import annotations

import itertools
import json
import runpy
import sys
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from packaging.version import Version
from tfmatrix.config.case import read_case
from tfmatrix.config.project import load_project
from tfmatrix.files import write_atomically
from tfmatrix.model.progress import Progress
from tfmatrix.model.release import Release, TensorFlowSpec
from tfmatrix.model.versions import parse_terms
from tfmatrix.run.runner import Machine, open_runner

from tools.asking import ask, with_runtime

_OPS = Path(__file__).parents[1] / "cases" / "ops"
_ATTRIBUTES = _OPS.parent / "attributes"
_CODE = "registries.py op_models.py answers.py drawing.py hinting.py hints.txt left_out.txt"
_FILES = (*(_OPS / name for name in _CODE.split()), _OPS.parent / "saving.py")
_MARK = "# `nox -s op_rows` writes everything below this line.\n"


_DERIVED_ON = "2.22.1"
#: The types whose extreme inputs go to the converters. `ops/sweep` has rows for the other floats.
_CONVERTED_TYPES = ("float32", "int32", "int64", "int8", "uint8")


def main(only: str = "") -> None:
    if only != "derived":
        _from_registries(only)
    if only != "uncovered":
        _rewrite(_OPS.parent / "converted" / "ops.yaml", converted_entries())
        _rewrite(_ATTRIBUTES / "pairs.yaml", list(_attribute_entries()))


def _attribute_entries() -> Iterator[str]:
    """Each op's first dtype and float16, in the combinations that the plain kernel takes."""
    project, dtypes, since = load_project(_OPS.parents[1]), defaultdict(list), {}
    for variant in read_case(_OPS / "finite.yaml", project).variants:
        op, dtype = variant.labels["op"], variant.labels["dtype"]
        if Version(_DERIVED_ON) in variant.tf and (not dtypes[op] or dtype == "float16"):
            dtypes[op].append(dtype)
            since[op, dtype] = "" if Version("2.15") in variant.tf else f", tf: {variant.tf}"
    files = [_ATTRIBUTES / "attributes.py", _ATTRIBUTES / "attribute_table.py", *_FILES]
    with open_runner(project, Machine(), Progress()) as runner:
        spec, plain = with_runtime(runner, _DERIVED_ON)[0], {"TF_ENABLE_ONEDNN_OPTS": "0"}
        answer = ask(runner, spec, files, "combinations", None, plain, dtypes=json.dumps(dtypes))
    for row in json.loads(answer):
        op, dtype = row["op"], row["dtype"]
        if not row["attributes"]:
            print(f"- {op} has attributes, but no row for them in {dtype}")
            continue
        yield f"  - {{op: {op}, dtype: {dtype}{since[op, dtype]}, attributes: [\n"
        yield ",\n".join(f'     "{text}"' for text in row["attributes"]) + "]}\n"


def _from_registries(only: str) -> None:
    with open_runner(load_project(Path.cwd()), Machine(), Progress()) as runner:

        def answer(release: Release, function: str = "kernel_types") -> Any:
            return json.loads(ask(runner, TensorFlowSpec(release), _FILES, function))

        terms = ["latest" if only == "uncovered" else "2.4..", "nightly"]
        releases = runner.environments.resolve(parse_terms(terms))
        with ThreadPoolExecutor(2) as pool:
            dumps = list(pool.map(answer, releases))
        for release, dump in list(zip(releases, dumps, strict=True))[-2:]:
            ops = ", ".join(dump["uncovered"]) or "none"
            print(f"- XLA ops of {release} that the op rows do not cover yet: {ops}")
        if only == "uncovered":
            return
        candidates = answer(releases[-2], "candidates")
    minors = [f"{release.version.major}.{release.version.minor}" for release in releases]
    for row in candidates:
        row["tf"] = spans(minors, [can_run(row["needs"], dump["kernels"]) for dump in dumps])
    runnable = [row for row in candidates if row["tf"]]
    for case in ("finite", "special", "empty"):
        _write(case, [row for row in runnable if case in row["cases"]])
    _write("ordinary", usual_dtypes(runnable))


def _write(case: str, rows: Sequence[Mapping[str, Any]]) -> None:
    _rewrite(_OPS / f"{case}.yaml", _entries(rows))
    print(f"- ops/{case}: {len({row['op'] for row in rows})} ops, {len(rows)} rows")


def _rewrite(file: Path, entries: Iterable[str]) -> None:
    head = file.read_text().partition(_MARK)[0]
    write_atomically(file, f"{head}{_MARK}sweeps:\n{''.join(entries)}")


def converted_entries() -> Iterator[str]:
    """The rows of the four cases without complex types, which neither runtime computes in."""
    project, hints = (
        load_project(_OPS.parents[1]),
        runpy.run_path(str(_OPS / "hinting.py"))["HINTS"],
    )
    for case in ("ordinary", "finite", "special", "empty"):
        rows = []
        for variant in read_case(_OPS / f"{case}.yaml", project).variants:
            op, dtype = variant.labels["op"], variant.labels["dtype"]
            extreme = dtype in _CONVERTED_TYPES and (
                hints[op].elementwise or "large" in hints[op].options
            )
            wanted = extreme if case == "finite" else not dtype.startswith("complex")
            if wanted and Version(_DERIVED_ON) in variant.tf:
                rows.append({"op": op, "dtype": dtype, "tf": (case,)})
        yield from _entries(rows, "inputs")


def usual_dtypes(rows: Sequence[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    """Each op's first row, and its int32 row too if it takes integers of several widths."""
    first = {row["op"]: row for row in reversed(rows)}
    integer = {row["op"] for row in rows if row["dtype"] == "int64"}
    return [
        row
        for row in rows
        if row is first[row["op"]] or (row["dtype"] == "int32" and row["op"] in integer)
    ]


def can_run(needs: Sequence[tuple[str, Mapping[str, int]]], kernels: Mapping[str, Any]) -> bool:
    """Whether each op has a plain kernel and an XLA kernel for its dtypes."""
    return all(
        any(
            all(types[name] in allowed for name, allowed in kernel.items() if name in types)
            for kernel in kernels.get(op, {}).get(device, ())
        )
        for op, types in needs
        for device in ("cpu", "xla")
    )


def spans(minors: Sequence[str], has: Sequence[bool]) -> tuple[str, ...]:
    """The minors that have something, as ranges. One that reaches the newest is left open."""
    runs = itertools.groupby(zip(minors, has, strict=True), key=lambda pair: pair[1])
    found = ([minor for minor, _ in run] for present, run in runs if present)
    return tuple(f"{run[0]}..{'' if run[-1] == minors[-1] else run[-1]}" for run in found)


def _entries(rows: Sequence[Mapping[str, Any]], last_key: str = "tf") -> Iterator[str]:
    """Ops that have the same dtypes on the same releases share an entry."""
    dtypes, ops = defaultdict(list), defaultdict(list)
    for row in rows:
        dtypes[row["op"], row["tf"]].append(row["dtype"])
    for (op, tf), names in dtypes.items():
        ops[tf, tuple(names)].append(op)
    for (tf, kinds), names in ops.items():
        releases = tf[0] if len(tf) == 1 else f"[{', '.join(tf)}]"
        line = (
            f"  - {{op: [{', '.join(names)}], dtype: [{', '.join(kinds)}], {last_key}: {releases}}}"
        )
        yield textwrap.fill(line, 110, subsequent_indent="     ") + "\n"


if __name__ == "__main__":
    main(*sys.argv[1:])
