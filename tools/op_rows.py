"""Write the generated op rows from the kernel registries. `nox -s op_rows` runs this.

With `uncovered`, it only lists the ops of the newest release and nightly that have no row.
"""

from __future__ import annotations

import itertools
import json
import sys
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from tfmatrix.config.project import load_project
from tfmatrix.files import write_atomically
from tfmatrix.model.progress import Progress
from tfmatrix.model.release import Release, TensorFlowSpec
from tfmatrix.model.versions import parse_terms
from tfmatrix.run.runner import Machine, open_runner

from tools.asking import ask

_OPS = Path(__file__).parents[1] / "cases" / "ops"
_CODE = "registries.py op_models.py answers.py drawing.py hinting.py hints.txt left_out.txt"
_FILES = (*(_OPS / name for name in _CODE.split()), _OPS.parent / "saving.py")
_MARK = "# `nox -s op_rows` writes everything below this line.\n"


def main(only: str = "") -> None:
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
    file = _OPS / f"{case}.yaml"
    head = file.read_text().partition(_MARK)[0]
    write_atomically(file, f"{head}{_MARK}sweeps:\n{''.join(_entries(rows))}")
    print(f"- ops/{case}: {len({row['op'] for row in rows})} ops, {len(rows)} rows")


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


def _entries(rows: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    """Ops that have the same dtypes on the same releases share an entry."""
    dtypes, ops = defaultdict(list), defaultdict(list)
    for row in rows:
        dtypes[row["op"], row["tf"]].append(row["dtype"])
    for (op, tf), names in dtypes.items():
        ops[tf, tuple(names)].append(op)
    for (tf, kinds), names in ops.items():
        releases = tf[0] if len(tf) == 1 else f"[{', '.join(tf)}]"
        line = f"  - {{op: [{', '.join(names)}], dtype: [{', '.join(kinds)}], tf: {releases}}}"
        yield textwrap.fill(line, 110, subsequent_indent="     ") + "\n"


if __name__ == "__main__":
    main(*sys.argv[1:])
