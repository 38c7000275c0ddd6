"""Find `matrix.yaml`, and lay it over the one that ships with tfmatrix."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from tfmatrix.config.document import Document, Location, Problems, read_document
from tfmatrix.config.fields import parse_size, validate
from tfmatrix.config.project_schema import (
    ModelSection,
    ProfileSection,
    ProjectFile,
    ToolchainSection,
)
from tfmatrix.errors import BadInput, Invalid, Problem
from tfmatrix.files import shown
from tfmatrix.jobs.step import InCheck
from tfmatrix.model.isolation import Access
from tfmatrix.model.project import (
    Device,
    DockerSettings,
    GatedModel,
    Limits,
    Profile,
    Project,
    Waiver,
)
from tfmatrix.model.release import RuntimeRelease, ToolSpec
from tfmatrix.model.versions import OwnBuild, RuntimeTerms, Term
from tfmatrix.runtimes.registry import LINES, runtime_texts
from tfmatrix.steps.registry import STEPS
from tfmatrix.steps.settings import QUANTIZING
from tfmatrix.worker.messages import OutputRule

PROJECT_FILES = ("matrix.yaml", "matrix.yml")
_PACKAGE = Path(__file__).resolve().parents[1]
#: A wheel carries the cases and settings that a checkout has at its top.
BUILTIN = _PACKAGE / "builtin" if (_PACKAGE / "builtin").is_dir() else _PACKAGE.parents[1]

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
        ledger = root / section.ledger if section.ledger else None
        profile = replace(_profile(section, BUILTIN, cases), ledger=ledger)
        profiles[name] = replace(profile, cases=(cases,), include=()) if has_cases else profile
    profiles |= {name: _profile(section, root, cases) for name, section in own.profiles.items()}
    # The user's own come first, since a reader takes the first that fits it.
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
        models={name: _model(section, root) for name, section in own.models.items()},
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
    anchored: dict[str, Any] = {
        "tf": _anchored(section.tf, root),
        "cases": tuple(root / name for name in section.cases) or (cases,),
        "writers": _anchored(section.writers, root),
        "ledger": root / section.ledger if section.ledger else None,
    }
    return Profile(**dict(section) | anchored)


def _model(section: ModelSection, root: Path) -> GatedModel:
    def place(name: str) -> Path:
        return Path(os.path.abspath(root / os.path.expanduser(name)))

    waive = section.waive
    return GatedModel(
        path=place(section.path),
        tf=_anchored(section.tf, root),
        baseline=_anchored(section.baseline, root),
        inputs=tuple(map(place, section.inputs)),
        batch=section.batch,
        labels=section.labels,
        max_accuracy_drop=section.max_accuracy_drop,
        pixels=section.pixels,
        against=place(section.against) if section.against else None,
        uses=section.use,
        compile=section.compile,
        build=str(place(section.build)) if section.build else None,
        as_of=section.as_of,
        python=section.python,
        packages=section.packages,
        imports=tuple(
            str(place(name)) if name.endswith(".py") else name for name in section.imports
        ),
        variables=section.env,
        steps=section.steps,
        runtimes=runtime_texts(section.runtime),
        settings=(*section.settings, *([QUANTIZING[section.quantize]] if section.quantize else ())),
        device=section.device,
        tolerance=section.tolerance,
        outputs={key: OutputRule(**dict(rule)) for key, rule in section.outputs.items()},
        safe_mode=section.safe_mode,
        max_slowdown=section.max_slowdown,
        access=Access(tuple(str(place(name)) for name in section.allow), section.allow_network),
        waiver=Waiver(waive.reason.strip(), waive.until, waive.answers) if waive else None,
    )


def _anchored(terms: tuple[Term, ...], root: Path) -> tuple[Term, ...]:
    """A path in a file is relative to that file, wherever the command is run."""
    return tuple(
        replace(term, location=str(root / os.path.expanduser(term.location)))
        if isinstance(term, OwnBuild)
        and (
            term.kind in ("wheel", "requirements")
            or (term.kind == "python" and os.sep in term.location)
        )
        else term
        for term in terms
    )


def _toolchain(name: str, section: ToolchainSection) -> RuntimeRelease:
    spec = ToolSpec(name, section.packages, section.python, section.as_of, LINES[section.runtime])
    importer = section.hosted_importer
    hosted = replace(spec, name=f"{name} importer", packages=(importer,)) if importer else None
    return RuntimeRelease(spec, section.readers, hosted, section.flags, section.or_newer)


def model_problems(project: Project, names: Iterable[str]) -> list[Problem]:
    """What is wrong with some entries under `models`. Other commands work without their files."""
    path = next(filter(os.path.isfile, (project.root / name for name in PROJECT_FILES)), None)
    found: list[tuple[Location, str]] = []
    for name in names:
        model = project.models[name]
        modules = [Path(module) for module in model.imports if module.endswith(".py")]
        named = {"path": [model.path], "inputs": model.inputs, "import": modules}
        named["against"] = [model.against] if model.against else []
        named["build"] = [Path(model.build.rpartition(":")[0])] if model.build else []
        for key, files in (named | {"allow": list(map(Path, model.access.paths))}).items():
            missing = (f for f in files if not (f.exists() or os.path.exists(f"{f}.index")))
            found += [
                (("models", name, key), f"there is no file or folder '{shown(f)}'") for f in missing
            ]
        for step in (step for step in model.steps if STEPS[step].check is InCheck.NEVER):
            found.append((("models", name, "steps"), f"the step '{step}' needs a case file"))
    return [read_document(path).problem(at, cause) for at, cause in found if path]


def _check(project: Project, own: ProjectFile, document: Document) -> None:
    problems = Problems(document)
    known = problems.check_names
    known(("default_profile",), "profile", [project.default_profile], project.profiles)
    for name, section in own.profiles.items():
        for i, other in enumerate(section.include):
            known(("profiles", name, "include", i), "profile", [other], project.profiles)
        for i, device in enumerate(section.devices):
            known(("profiles", name, "devices", i), "device", [device], project.devices)
        for i, path in enumerate(section.cases):
            if not os.path.exists(project.root / path):
                at_path = ("profiles", name, "cases", i)
                problems.complain(at_path, f"there is no file or folder '{path}'")
    for name, model in own.models.items():
        known(("models", name, "device"), "device", [model.device or "cpu"], project.devices)
    entries: list[tuple[Location, RuntimeTerms]] = [
        *((("profiles", name), one.runtime) for name, one in own.profiles.items()),
        *((("models", name), one.runtime) for name, one in own.models.items()),
    ]
    for at, runtimes in entries:
        for line, terms in runtimes.items():
            if named := [term for term in terms if isinstance(term, str)]:
                known((*at, "runtime"), f"release of {line}", named, project.toolchains_of(line))
    for name, defined in own.devices.items():
        if defined.gpu and defined.replicas > 1:
            problems.complain(("devices", name, "replicas"), "replicas are logical CPUs, not GPUs")
    if problems:
        raise BadInput(*problems)
