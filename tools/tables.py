"""Write the tables and descriptors from real releases. `nox -s tables` runs this."""

from __future__ import annotations

import itertools
import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from tfmatrix.config.project import load_project
from tfmatrix.files import write_atomically
from tfmatrix.formats.protos import DESCRIPTORS
from tfmatrix.formats.savedmodel.tables import TABLES, Ranges
from tfmatrix.model.progress import Progress
from tfmatrix.model.release import Extras, TensorFlowSpec
from tfmatrix.model.versions import parse_terms
from tfmatrix.run.runner import Machine, Runner, open_runner
from tfmatrix.search.releases.lines import by_branch

from tools.asking import ask

_DUMPER = Path(__file__).with_name("dump_tables.py")
#: The package with TF Serving's schemas, which lags behind TensorFlow.
_SERVING = Extras(("tensorflow-serving-api",), allow_later=True)


def main(only: str = "") -> None:
    """With "descriptors", the op tables are left as they are."""
    with open_runner(load_project(Path.cwd()), Machine(), Progress()) as runner:
        everything = runner.environments.resolve(parse_terms(["1.15.."]), everything=True)
        finals = [release for release in everything if not release.version.is_prerelease]
        releases = [line[0] for line in by_branch(finals).values()]
        newest = TensorFlowSpec(releases[-1], _SERVING)
        write_atomically(DESCRIPTORS, _ask(runner, newest, "descriptors"))
        if only == "descriptors":
            return
        with ThreadPoolExecutor(2) as pool:
            specs = map(TensorFlowSpec, releases)
            payload = _ask(runner, TensorFlowSpec(releases[-1]), "oldest_payload").hex()
            answers = pool.map(lambda spec: _ask(runner, spec, "ops", payload=payload), specs)
            dumps = list(map(json.loads, answers))
    names = sorted({op for dump in dumps for op in dump["ops"]})
    lines = ",\n".join(f"{json.dumps(op)}: {json.dumps(_op(op, dumps))}" for op in names)
    kinds = sorted({kind for dump in dumps for kind in dump["kinds"]})
    head = {
        "releases": list(map(str, releases)),
        "xla_call_module": [ranges(dump.get("xla_call_module", ())) for dump in dumps],
        "stablehlo": [dump.get("stablehlo") for dump in dumps],
        "kinds": {kind: _having(dumps, "kinds", kind) for kind in kinds},
    }
    text = "".join(f'"{key}": {json.dumps(value)},\n' for key, value in head.items())
    write_atomically(TABLES, f'{{{text}"ops": {{\n{lines}\n}}}}\n')


def _ask(runner: Runner, spec: TensorFlowSpec, function: str, **params: str) -> bytes:
    print(spec, function, flush=True)
    return ask(runner, spec, [_DUMPER], function, **params)


def _op(op: str, dumps: Sequence[Mapping[str, Any]]) -> dict[str, object]:
    has = {i: dump["ops"][op] for i, dump in enumerate(dumps) if op in dump["ops"]}
    attrs = {}
    for name in sorted({name for known in has.values() for name in known}):
        places = [i for i, known in has.items() if name in known]
        if len(places) < len(has):
            attrs[name] = [ranges(places), has[places[-1]][name]]
    found = {key: _having(dumps, key, op) for key in ("xla", "cpu")}
    if found["cpu"] == ranges(has):
        del found["cpu"]
    if not found["xla"]:
        del found["xla"]
    return {"in": ranges(has), **found, **({"attrs": attrs} if attrs else {})}


def _having(dumps: Sequence[Mapping[str, Any]], key: str, name: str) -> Ranges:
    return ranges(i for i, dump in enumerate(dumps) if name in dump[key])


def ranges(places: Iterable[int]) -> Ranges:
    runs = itertools.groupby(enumerate(places), key=lambda pair: pair[1] - pair[0])
    return [[(run := list(group))[0][1], run[-1][1]] for _, group in runs]


if __name__ == "__main__":
    main(*sys.argv[1:])
