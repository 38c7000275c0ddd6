"""Find `matrix.yaml`, and lay it over the one that ships with tfmatrix."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from harness.config.document import Document, read_document
from harness.config.fields import Invalid, parse_size, validate
from harness.config.project_schema import ProfileSection, ProjectFile, ToolchainSection
from harness.errors import BadInput, Problem, suggest
from harness.model.project import Device, DockerSettings, Limits, Profile, Project, Toolchain
from harness.model.release import ToolSpec
from harness.model.versions import OwnBuild, Term

PROJECT_FILES = ("matrix.yaml", "matrix.yml")
_PACKAGE = Path(__file__).resolve().parents[1]
#: A wheel carries the cases and settings that a checkout has at its top.
BUILTIN = _PACKAGE / "builtin" if (_PACKAGE / "builtin").is_dir() else _PACKAGE.parent

T = TypeVar("T")


def load_project(start: Path) -> Project:
    candidates = (folder / name for folder in (start, *start.parents) for name in PROJECT_FILES)
    path = next(filter(os.path.isfile, candidates), None)
    root = path.parent if path else start
    document = read_document(path) if path else Document(root / PROJECT_FILES[0], {})
    own = validate(ProjectFile, document)
    base = validate(ProjectFile, read_document(BUILTIN / PROJECT_FILES[0]))

    has_cases = (root / "cases").is_dir()
    cases = (root if has_cases else BUILTIN) / "cases"
    profiles = {}
    for name, section in base.profiles.items():
        profile = replace(
            _profile(section, BUILTIN, cases),
            ledger=root / section.ledger if section.ledger else None,
        )
        profiles[name] = replace(profile, cases=(cases,), include=()) if has_cases else profile
    profiles |= {name: _profile(section, root, cases) for name, section in own.profiles.items()}
    # The user's own come first, since a reader is paired with the first that fits it.
    toolchains = own.toolchains | base.toolchains | own.toolchains
    project = Project(
        root=root,
        cases=cases,
        default_profile=_either(own.default_profile, base.default_profile),
        profiles=profiles,
        devices={
            name: Device(name, s.gpu, s.replicas, s.tf32, s.variables, s.tf)
            for name, s in (base.devices | own.devices).items()
        },
        toolchains={name: _toolchain(name, section) for name, section in toolchains.items()},
        limits=Limits(_either(own.timeout, base.timeout), _either(own.memory, base.memory)),
        backend=_either(own.backend, base.backend),
        docker=DockerSettings(
            base=os.environ.get("TFMATRIX_DOCKER_BASE")
            or _either(own.docker.base, base.docker.base),
            cuda_images=tuple(
                (entry.tf, entry.image)
                for entry in own.docker.cuda_images + base.docker.cuda_images
            ),
        ),
        cache_budget=_budget_variable() or _either(own.cache_budget, base.cache_budget),
    )
    _check(project, own, document)
    return project


def _either(own: T | None, base: T | None) -> T:
    assert base is not None, "the built-in matrix.yaml sets every key"
    return base if own is None else own


def _budget_variable() -> int | None:
    text = os.environ.get("TFMATRIX_CACHE_BUDGET")
    try:
        return int(parse_size(text)) if text else None
    except Invalid as error:
        raise BadInput(Problem(str(error), error.hint, "TFMATRIX_CACHE_BUDGET")) from None


def _profile(section: ProfileSection, root: Path, cases: Path) -> Profile:
    return Profile(
        tf=_anchored(section.tf, root),
        cases=tuple(root / name for name in section.cases) or (cases,),
        writers=_anchored(section.writers, root),
        all_pairs=section.all_pairs,
        all_releases=section.all_releases,
        devices=section.devices,
        steps=section.steps,
        backend=section.backend,
        ledger=root / section.ledger if section.ledger else None,
        include=section.include,
    )


def _anchored(terms: tuple[Term, ...], root: Path) -> tuple[Term, ...]:
    """A path in a file is relative to that file, wherever the command is run."""
    return tuple(
        replace(term, location=str(root / os.path.expanduser(term.location)))
        if isinstance(term, OwnBuild)
        and (term.kind == "wheel" or (term.kind == "python" and os.sep in term.location))
        else term
        for term in terms
    )


def _toolchain(name: str, section: ToolchainSection) -> Toolchain:
    spec = ToolSpec(name, section.packages, section.python, section.as_of)
    importer = section.hosted_importer
    hosted = replace(spec, name=f"{name} importer", packages=(importer,)) if importer else None
    return Toolchain(spec, section.readers, hosted, section.flags)


def _check(project: Project, own: ProjectFile, document: Document) -> None:
    problems = []
    if project.default_profile not in project.profiles:
        hint = suggest(project.default_profile, project.profiles)
        cause = f"unknown profile '{project.default_profile}'"
        problems.append(document.problem(("default_profile",), cause, hint))
    for name, section in own.profiles.items():
        for i, other in enumerate(section.include):
            at = ("profiles", name, "include", i)
            if other not in project.profiles:
                hint = suggest(other, project.profiles)
                problems.append(document.problem(at, f"unknown profile '{other}'", hint))
            elif project.profiles[other].include:
                cause = f"'{other}' includes profiles itself, so it cannot be included"
                problems.append(document.problem(at, cause, "List those here instead."))
        problems += [
            document.problem(
                ("profiles", name, "devices", i),
                f"unknown device '{device}'",
                suggest(device, project.devices),
            )
            for i, device in enumerate(section.devices)
            if device not in project.devices
        ]
        problems += [
            document.problem(("profiles", name, "cases", i), f"there is no file or folder '{path}'")
            for i, path in enumerate(section.cases)
            if not os.path.exists(project.root / path)
        ]
    problems += [
        document.problem(("devices", name, "replicas"), "replicas are logical CPUs, not GPUs")
        for name, device in own.devices.items()
        if device.gpu and device.replicas > 1
    ]
    if problems:
        raise BadInput(*problems)
