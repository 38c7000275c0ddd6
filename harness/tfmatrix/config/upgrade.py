"""Migrate the keys that case files of earlier releases may have, as they are read."""

from tfmatrix.config.case_schema import ExpectSection
from tfmatrix.model.project import Project
from tfmatrix.model.versions import RuntimeSet


def upgraded_expectation(entry: ExpectSection, project: Project) -> ExpectSection:
    """`toolchain: NAME` has become `runtime: {iree: NAME}`."""
    if not entry.toolchain:
        return entry
    names = {project.toolchains[n].name for n in entry.toolchain if n in project.toolchains}
    if "iree" in entry.runtime:
        names = {name for name in names if name in entry.runtime["iree"]}
    runtimes = {**entry.runtime, "iree": RuntimeSet(frozenset(names))}
    return entry.model_copy(update={"toolchain": (), "runtime": runtimes})
