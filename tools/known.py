"""Add the new releases to the upload times and locks that ship. `nox -s known` runs this.

It needs an index with true upload times. What has shipped stays as it is, since a lock's text names
its environment.
"""

import gzip
import itertools
import json
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tfmatrix.config.project import load_project
from tfmatrix.envs import known
from tfmatrix.envs.catalogue import Catalogue
from tfmatrix.envs.environments import Environments
from tfmatrix.envs.locks import BRINGS_CUDA, build_for, request_for
from tfmatrix.envs.pythons import by_preference
from tfmatrix.errors import Fault
from tfmatrix.files import write_atomically
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Project
from tfmatrix.model.release import EnvSpec, TensorFlowSpec
from tfmatrix.model.versions import branch
from tfmatrix.run.runner import Machine, open_runner
from tfmatrix.run.runtimes import published_release
from tfmatrix.runtimes.registry import LINES


def main() -> None:
    project = load_project(Path.cwd())
    with open_runner(project, Machine("venv"), Progress()) as runner:
        environments = runner.environments
        if not environments.index.has_upload_times:
            raise SystemExit("This index does not give true upload times.")
        catalogue = Catalogue(environments.index, Progress(), linux_x86=True, gpu=True)
        _add_times(catalogue)
        _add_locks(environments, list(_wanted(catalogue, project)))


def _add_times(catalogue: Catalogue) -> None:
    times = json.loads(known.TIMES.read_text())
    lines = [catalogue.releases(False), *map(catalogue.runtime_releases, LINES.values())]
    for release in (release for line in lines for release in line):
        for build in release.builds:
            time = build.uploaded.isoformat(timespec="seconds")
            times.setdefault(build.distribution, {}).setdefault(str(release), time)
    write_atomically(known.TIMES, json.dumps(times, indent=0) + "\n")


def _wanted(catalogue: Catalogue, project: Project) -> Iterator[tuple[EnvSpec, str, bool]]:
    """Each environment with its Python, and whether its dependencies are installed."""
    for release in catalogue.releases(False):
        if build := build_for(spec := TensorFlowSpec(release)):
            pythons = by_preference(build.pythons)
            for python in pythons[:1] if release.version.is_prerelease else pythons:
                yield spec, python, True
        spec = TensorFlowSpec(release, gpu=True)
        if branch(release.version) >= BRINGS_CUDA and (build := build_for(spec)):
            yield spec, by_preference(build.pythons)[0], True
    for toolchain in project.toolchains.values():
        yield toolchain.spec, toolchain.spec.python, True
        if importer := toolchain.hosted_importer:
            yield importer, importer.python, False
    for runtime in LINES.values():
        for release in catalogue.runtime_releases(runtime):
            if not release.version.is_prerelease:
                spec = published_release(runtime, release, None).spec
                yield spec, spec.python, True


def _add_locks(environments: Environments, wanted: list[tuple[EnvSpec, str, bool]]) -> None:
    locks = json.loads(known.LOCKS.read_text())
    hashes = json.loads(gzip.decompress(known.HASHES.read_bytes()))

    def add(one: tuple[EnvSpec, str, bool]) -> None:
        request = request_for(*one)
        name = known.lock_name((*request.requirements, *request.options), one[1], request.day)
        if name in locks:
            return
        try:
            text = environments.locks.get(*one).text.split("\n", 2)[2]
        except Fault as fault:
            print(f"Left out: {name}: {fault}", flush=True)
            return
        pins = []
        for entry in text.replace("\\\n", "").splitlines():
            if entry and not entry.startswith("#"):
                pin, *found = re.split(r"\s+--hash=", entry)
                names = (f"{pin}#{n}" if n else pin for n in itertools.count())
                pins.append(next(n for n in names if hashes.setdefault(n, found) == found))
        locks[name] = " ".join(pins)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, wanted))
    write_atomically(known.LOCKS, json.dumps(locks, indent=0, sort_keys=True) + "\n")
    packed = gzip.compress(json.dumps(hashes, sort_keys=True).encode(), mtime=0)
    write_atomically(known.HASHES, packed)


if __name__ == "__main__":
    main()
