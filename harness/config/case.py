"""Read one case file, and check what no single key can."""

from __future__ import annotations

import itertools
import math
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from harness.config.case_schema import CallSection, CaseFile, ExpectSection, RowSection
from harness.config.document import Document, Location, plain, read_document
from harness.config.fields import Invalid, as_list, as_text, validate
from harness.config.sources import find_export
from harness.errors import BadInput, Problem, suggest
from harness.model.case import (
    Case,
    Expectation,
    Export,
    Fix,
    IreeOptions,
    Requirements,
    Variant,
    label_text,
)
from harness.model.outcomes import PHASES, STEPS, Outcome
from harness.model.project import Project
from harness.model.release import Extras

MAX_VARIANTS = 10_000
_RESERVED = ("row", "toolchain", "target")


def cases_root(path: Path) -> Path | None:
    return next((folder for folder in path.parents if folder.name == "cases"), None)


def case_id(path: Path) -> str:
    root = cases_root(path)
    return "/".join((*path.parts[len(root.parts) : -1], path.stem)) if root else path.stem


def read_case(path: Path, project: Project) -> Case:
    return _Reader(read_document(path), project).read()


class _Reader:
    def __init__(self, document: Document, project: Project) -> None:
        self.document, self.project = document, project
        self.file = validate(CaseFile, document)
        self.folder = document.path.parent
        self.problems: list[Problem] = []

    def read(self) -> Case:
        file, needs = self.file, self.file.requires
        self._check_names(("requires", "device"), "device", needs.device, self.project.devices)
        self._check_toolchains(("iree", "toolchain"), file.iree.toolchain)
        variants, steps = self._variants(), self._steps()
        model = self._model(variants)
        expectations = tuple(
            self._expectation(("expect", i), entry, steps, variants)
            for i, entry in enumerate(file.expect)
        )
        fix = self._fix(steps)
        if self.problems or model is None:
            raise BadInput(*self.problems)
        return Case(
            id=case_id(self.document.path),
            path=self.document.path,
            title=file.title,
            links=file.links,
            model=model,
            tags=file.tags,
            variants=variants,
            steps=steps,
            expectations=expectations,
            requires=Requirements(
                tf=needs.tf,
                writer=needs.writer,
                devices=needs.device,
                extras=Extras(needs.packages, needs.as_of, needs.python),
                variables=needs.variables,
                imports=needs.imports,
            ),
            repeats=file.repeats,
            timeout=file.timeout,
            memory=file.memory,
            fix=fix,
        )

    def _complain(self, location: Location, cause: str, hint: str = "") -> None:
        self.problems.append(self.document.problem(location, cause, hint))

    def _check_names(
        self, location: Location, what: str, names: Iterable[str], known: Iterable[str]
    ) -> None:
        for name in names:
            if name not in known:
                self._complain(location, f"unknown {what} '{name}'", suggest(name, known))

    def _check_toolchains(self, location: Location, names: Iterable[str]) -> None:
        self._check_names(location, "toolchain", names, self.project.toolchains)

    def _model(self, variants: tuple[Variant, ...]) -> Export | Path | None:
        file = self.file
        if file.model is None and file.saved_model is not None:
            return self._saved_model(file.saved_model, variants)
        if file.model is None or file.saved_model is not None:
            self._complain(
                ("saved_model",),
                "a case needs either 'model' or 'saved_model'",
                "Write `model: FILE.py:export`, or `saved_model: FOLDER` for one that exists.",
            )
            return None
        root = cases_root(self.document.path) or self.folder
        listed = [Path(os.path.normpath(self.folder / name)) for name in file.files]
        for i, path in enumerate(listed):
            if not path.resolve().is_relative_to(root.resolve()):
                self._complain(("files", i), f"'{file.files[i]}' lies outside the case's folder")
            elif not path.exists():
                self._complain(("files", i), f"there is no file '{file.files[i]}'")
        params = [dict(variant.params) for variant in variants]
        try:
            return find_export(
                file.model, self.folder, root, [] if self.problems else listed, params
            )
        except Invalid as error:
            self._complain(("model",), str(error), error.hint)
        except BadInput as error:
            self.problems += error.problems
        return None

    def _saved_model(self, name: str, variants: tuple[Variant, ...]) -> Path:
        folder = (self.folder / os.path.expanduser(name)).resolve()
        if not any(folder.joinpath(f"saved_model.{end}").is_file() for end in ("pb", "pbtxt")):
            self._complain(("saved_model",), f"'{name}' is not a folder with a saved_model.pb")
        if any(variant.params for variant in variants):
            self._complain(("saved_model",), "a model that exists already takes no parameters")
        return folder

    def _steps(self) -> dict[str, str]:
        steps: dict[str, str] = {}
        for i, entry in enumerate(self.file.steps):
            if entry.step in steps:
                self._complain(("steps", i), f"the step '{entry.step}' is listed twice")
            if entry.source == "resave" and entry.step in ("save", "resave"):
                self._complain(("steps", i), f"'{entry.step}' cannot read from 'resave'")
            steps[entry.step] = entry.source
        for source in {"save", *steps.values()}:
            steps.setdefault(source, "save")
        if self.file.saved_model is not None:
            del steps["save"]  # nobody saves, so there is nothing to report
            if not steps:
                self._complain(
                    ("steps",), "a model that exists already needs a step besides 'save'"
                )
        return {name: steps[name] for name in STEPS if name in steps}

    def _variants(self) -> tuple[Variant, ...]:
        file = self.file
        for key, options in file.sweep.items():
            if key in _RESERVED or key in file.params:
                taken = "a reserved name" if key in _RESERVED else "under 'params' too"
                self._complain(("sweep", key), f"'{key}' is {taken}", "Give it another name.")
            if len(set(map(label_text, options))) < len(options):
                self._complain(("sweep", key), f"'{key}' has the same value twice")
        axes: dict[str, list[Any]] = {"row": list(file.rows)} if file.rows else {}
        axes |= file.sweep
        for key, names in (("toolchain", file.iree.toolchain), ("target", file.iree.target)):
            if len(set(names)) > 1:
                axes[key] = list(dict.fromkeys(names))
        count = math.prod(map(len, axes.values()))
        if count > MAX_VARIANTS:
            cause = f"the case has {count} variants, and the limit is {MAX_VARIANTS}"
            raise BadInput(self.document.problem(("sweep",), cause))
        points = itertools.product(*axes.values())
        return tuple(self._variant(dict(zip(axes, point, strict=True))) for point in points)

    def _variant(self, labels: dict[str, Any]) -> Variant:
        file = self.file
        row = file.rows.get(str(labels.get("row"))) or RowSection()
        calls = row.calls or file.calls or (CallSection(),)
        return Variant(
            labels=labels,
            params={**file.params, **row.params, **{key: labels[key] for key in file.sweep}},
            signature=row.signature or file.signature,
            calls=tuple({"inputs": call.inputs, "outputs": call.outputs or None} for call in calls),
            tolerance=file.tolerance if row.tolerance is None else row.tolerance,
            iree=IreeOptions(
                toolchain=labels.get("toolchain", next(iter(file.iree.toolchain), None)),
                target=labels.get("target", next(iter(file.iree.target), None)),
                import_type=file.iree.import_type,
                exported_names=file.iree.exported_names,
            ),
        )

    def _expectation(
        self,
        at: Location,
        entry: ExpectSection,
        steps: dict[str, str],
        variants: tuple[Variant, ...],
    ) -> Expectation:
        """An expectation that could never apply is a mistake, and would hide in silence."""
        for step in entry.step:
            if step not in steps:
                self._complain((*at, "step"), f"this case does not run the step '{step}'")
            if entry.phase:
                self._check_names((*at, "phase"), f"phase of {step}", [entry.phase], PHASES[step])
        self._check_names((*at, "device"), "device", entry.device, self.project.devices)
        self._check_toolchains((*at, "toolchain"), entry.toolchain)
        if not all(message.strip() for message in entry.message):
            self._complain((*at, "message"), "an empty message would match anything")
        narrowed = {}
        for key, written in entry.variant.items():
            self._check_names((*at, "variant", key), "variant key", [key], variants[0].labels)
            if key in variants[0].labels:
                known = {label_text(variant.labels[key]) for variant in variants}
                narrowed[key] = _labels(written, known)
                self._check_names((*at, "variant", key), f"value of {key}", narrowed[key], known)
        return Expectation(
            steps=entry.step,
            outcome=Outcome(entry.outcome),
            tf=entry.tf,
            writer=entry.writer,
            devices=entry.device,
            toolchains=entry.toolchain,
            variant=narrowed,
            phase=entry.phase,
            messages=entry.message,
            reason=entry.reason.strip(),
            where=self.document.where(*at),
        )

    def _fix(self, steps: dict[str, str]) -> Fix | None:
        fix = self.file.fix
        if fix is None:
            return None
        if fix.step and fix.step not in steps:
            self._complain(("fix", "step"), f"this case does not run the step '{fix.step}'")
        for name in fix.branches:
            if not re.fullmatch(r"\d+\.\d+", name):
                at = ("fix", "branches", name)
                self._complain(at, f"'{name}' is not a branch", "Write it like 2.8.")
        return Fix(fix.step, fix.branches)


def _labels(written: Any, known: set[str]) -> tuple[str, ...]:
    """A list is a list of values, unless it is itself one of them, as a shape is."""
    if label_text(plain(written)) in known:
        return (label_text(plain(written)),)
    return tuple(
        as_text(item)
        if not isinstance(item, dict | list) and as_text(item) in known
        else label_text(plain(item))
        for item in as_list(written)
    )
