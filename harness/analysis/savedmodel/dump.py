"""Write the tables and descriptors from real releases. `nox -s tables` runs this."""

from __future__ import annotations

import base64
import itertools
import json
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from harness.analysis import search
from harness.analysis.savedmodel.tables import TABLES, Ranges
from harness.config.project import load_project
from harness.errors import Fault
from harness.files import write_atomically
from harness.formats.protos import DESCRIPTORS
from harness.model.outcomes import Outcome
from harness.model.progress import Progress
from harness.model.release import Release, TensorFlowSpec
from harness.model.versions import parse_terms
from harness.run.job import Job
from harness.run.session import Machine, Session, open_session


def main() -> None:
    with open_session(load_project(Path.cwd()), Machine(), Progress()) as session:
        everything = session.environments.resolve(parse_terms(["1.15.."]), everything=True)
        finals = [release for release in everything if not release.version.is_prerelease]
        releases = [line[0] for line in search.lines(finals).values()]
        with ThreadPoolExecutor(2) as pool:
            dumps = list(pool.map(lambda release: _ask(session, release, "ops"), releases))
        files = _ask(session, releases[-1], "descriptors")["files"][0]
    write_atomically(DESCRIPTORS, base64.b64decode(files))
    names = sorted({op for dump in dumps for op in dump["ops"]})
    lines = ",\n".join(f"{json.dumps(op)}: {json.dumps(_op(op, dumps))}" for op in names)
    write_atomically(
        TABLES,
        f'{{"releases": {json.dumps(list(map(str, releases)))},\n'
        f'"xla_call_module": {json.dumps([dump.get("xla_call_module") for dump in dumps])},\n'
        f'"ops": {{\n{lines}\n}}}}\n',
    )


def _ask(session: Session, release: Release, what: str) -> Mapping[str, Any]:
    spec = TensorFlowSpec(release)
    record = session.runner.run(Job(f"registry.{what}", spec, {}, {}, session.project.limits, 0))
    session.runner.pool.retire(lambda other: other == spec)
    if record.outcome is not Outcome.OK:
        raise Fault(f"{release}: {record.message}")
    print(release, what, flush=True)
    return record.data


def _op(op: str, dumps: Sequence[Mapping[str, Any]]) -> dict[str, object]:
    has = {i: dump["ops"][op] for i, dump in enumerate(dumps) if op in dump["ops"]}
    attrs = {}
    for name in sorted({name for known in has.values() for name in known}):
        places = [i for i, known in has.items() if name in known]
        if len(places) < len(has):
            attrs[name] = [_ranges(places), has[places[-1]][name]]
    xla = _ranges(i for i, dump in enumerate(dumps) if op in dump.get("xla", ()))
    return {
        key: value for key, value in (("in", _ranges(has)), ("xla", xla), ("attrs", attrs)) if value
    }


def _ranges(places: Iterable[int]) -> Ranges:
    runs = itertools.groupby(enumerate(places), key=lambda pair: pair[1] - pair[0])
    return [[(run := list(group))[0][1], run[-1][1]] for _, group in runs]


if __name__ == "__main__":
    main()
