"""Read one case file, and check what no single key can."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from tfmatrix.config import assets
from tfmatrix.config.case_schema import CaseFile, ExpectSection
from tfmatrix.config.document import Document, Location, plain, read_document
from tfmatrix.config.fields import as_list, as_text, validate
from tfmatrix.config.model_files import format_of
from tfmatrix.config.sources import find_export, find_modules
from tfmatrix.config.upgrade import upgraded_expectation
from tfmatrix.config.variants import read_variants
from tfmatrix.errors import BadInput, Invalid, Problem, suggest
from tfmatrix.model.case import (
    Case,
    Download,
    Expectation,
    Export,
    Fix,
    Requirements,
    Source,
    Variant,
    Writer,
    label_text,
)
from tfmatrix.model.causes import EXAMPLE_STEPS, Example, Kind
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.project import Project
from tfmatrix.model.release import KERAS_LINES, Extras
from tfmatrix.model.versions import RuntimeSet
from tfmatrix.steps.registry import STEPS
from tfmatrix.worker.formats import FORMATS, KERAS, SAVED_MODEL, is_keras_folder
from tfmatrix.worker.messages import WrittenCall


def cases_root(path: Path) -> Path | None:
    above, found, _ = str(path).rpartition(f"{os.sep}cases{os.sep}")
    return Path(above + found) if found else None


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
        existing = self.file.saved_model
        self.format = FORMATS[self.file.saves]
        if existing and (path := self.folder / os.path.expanduser(existing)).is_file():
            try:
                self.format = format_of(path) or SAVED_MODEL
            except OSError as error:
                cause = f"'{existing}' cannot be read: {error.strerror}"
                raise BadInput(document.problem(("saved_model",), cause)) from None
        elif existing and is_keras_folder(str(path)):
            self.format = KERAS

    def read(self) -> Case:
        file, needs = self.file, self.file.requires
        self._check_names(("requires", "device"), "device", needs.device, self.project.devices)
        for name, step in STEPS.items():
            if step.line and (pinned := getattr(getattr(file, name, None), "toolchain", None)):
                toolchains = self.project.toolchains_of(step.line.name)
                self._check_names((name, "toolchain"), "toolchain", pinned, toolchains)
        variants, steps = read_variants(file, self.document, self.problems), self._steps()
        model, custom = self._model(variants), self._custom(variants)
        written_by, downloads = self._written_by(), self._downloads()
        if "gradient" in steps and not all(
            any(call.gradients for call in variant.calls) for variant in variants
        ):
            hint = "Give a call `gradients`: for an input, that of the sum of the float outputs."
            self._complain(("steps",), "the step 'gradient' has nothing to compare with", hint)
        labels = {
            key: {label_text(variant.labels[key]) for variant in variants}
            for key in variants[0].labels
        }
        expectations = tuple(
            expectation
            for i, entry in enumerate(file.expect)
            for expectation in self._expectations(("expect", i), entry, steps, labels)
        )
        self._check_returned_calls(variants)
        fix, (imports, modules) = self._fix(steps), self._modules()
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
                imports=imports,
                downloads=downloads,
            ),
            repeats=file.repeats,
            timeout=file.timeout,
            memory=file.memory,
            fix=fix,
            written_by=written_by,
            custom=custom,
            format=self.format,
            safe_mode=file.safe_mode,
            private=file.private,
            stateless=file.stateless,
            ops=file.ops,
            like=file.like,
            modules=modules,
            step_readers={entry.step: entry.readers for entry in file.steps if entry.readers.spans},
        )

    def _complain(self, location: Location, cause: str, hint: str = "") -> None:
        self.problems.append(self.document.problem(location, cause, hint))

    def _check_names(
        self, location: Location, what: str, names: Iterable[str], known: Iterable[str]
    ) -> None:
        for name in names:
            if name not in known:
                self._complain(location, f"unknown {what} '{name}'", suggest(name, known))

    def _check_returned_calls(self, variants: tuple[Variant, ...]) -> None:
        for calls in (v.calls for v in variants if any(call.returned for call in v.calls)):
            if self.file.saved_model is not None or self.format != SAVED_MODEL:
                cause = "only a function that writes a SavedModel can return the calls"
                return self._complain(("calls",), cause)
            if calls != (WrittenCall(returned=True),):
                return self._complain(("calls",), "'returned' stands for all the calls")
        return None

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
        return self._function(file.model, ("model",), variants)

    def _custom(self, variants: tuple[Variant, ...]) -> Export | None:
        found = None
        for i, entry in enumerate(self.file.steps):
            if (entry.step == "custom") != (entry.function is not None):
                hint = "Write {step: custom, function: FILE.py:NAME}."
                self._complain(("steps", i), "'custom' and 'function' go together", hint)
            elif entry.function is not None:
                found = self._function(entry.function, ("steps", i), variants)
        return found

    def _modules(self) -> tuple[tuple[str, ...], dict[str, Source]]:
        try:
            return find_modules(self.file.requires.imports, self.folder)
        except Invalid as error:
            self._complain(("requires", "imports"), str(error), error.hint)
            return (), {}

    def _written_by(self) -> Writer | None:
        own, needs = self.file.written_by, self.file.requires
        if own is None:
            return None
        span, *others = own.tf.spans
        if others or not span.single:
            self._complain(("written_by",), "a model has one writer", "Write it like 2.11.0.")
        packages = (*needs.packages, *own.packages)
        return Writer(span, Extras(packages, own.as_of or needs.as_of, own.python or needs.python))

    def _downloads(self) -> tuple[Download, ...]:
        downloads = self.file.requires.downloads
        for name in downloads:
            at, first = ("requires", "downloads", name), name.partition("/")[0]
            if not all(re.fullmatch(r"\w[\w .+-]*", part) for part in name.split("/")):
                self._complain(at, f"'{name}' is not a plain path below the case's folder")
            elif (self.folder / first).exists():
                self._complain(at, f"the case's folder has a '{first}' already")
        return tuple(Download(name, d.url, d.sha256.lower()) for name, d in downloads.items())

    def _function(self, name: str, at: Location, variants: tuple[Variant, ...]) -> Export | None:
        file = self.file
        root = cases_root(self.document.path) or self.folder
        listed = [Path(os.path.normpath(self.folder / name)) for name in file.files]
        for i, path in enumerate(listed):
            if not path.resolve().is_relative_to(root.resolve()):
                self._complain(("files", i), f"'{file.files[i]}' lies outside the case's folder")
            elif not path.exists():
                self._complain(("files", i), f"there is no file '{file.files[i]}'")
        params = [dict(variant.params) for variant in variants]
        try:
            return find_export(name, self.folder, root, [] if self.problems else listed, params)
        except Invalid as error:
            self._complain(at, str(error), error.hint)
        except BadInput as error:
            self.problems += error.problems
        return None

    def _saved_model(self, name: str, variants: tuple[Variant, ...]) -> Path:
        folder = (self.folder / os.path.expanduser(name)).resolve()
        if self.format != SAVED_MODEL:
            folder = Path(os.path.abspath(self.folder / os.path.expanduser(name)))
            if "saves" in self.file.model_fields_set:
                self._complain(("saves",), "a model that exists already is not saved")
        elif not any(folder.joinpath(f"saved_model.{end}").is_file() for end in ("pb", "pbtxt")):
            self._complain(
                ("saved_model",),
                f"'{name}' is not a folder with a saved_model.pb, or a model's file",
            )
        elif cause := assets.stray_asset(folder):
            self._complain(("saved_model",), cause, assets.HINT)
        if any(v.params for v in variants) and not any(s.function for s in self.file.steps):
            self._complain(("saved_model",), "a model that exists already takes no parameters")
        return folder

    def _steps(self) -> dict[str, str]:
        steps: dict[str, str] = {}
        listed = self.file.steps
        if "steps" not in self.file.model_fields_set and self.format != SAVED_MODEL:
            listed, steps = (), {self.format.loader: "save"}
        for i, entry in enumerate(listed):
            if self.format not in STEPS[entry.step].formats:
                able = [name for name, step in STEPS.items() if self.format in step.formats]
                cause = f"the step '{entry.step}' cannot read {self.format.title}"
                self._complain(("steps", i), cause, f"Choose from: {', '.join(able)}.")
            if entry.step in steps:
                self._complain(("steps", i), f"the step '{entry.step}' is listed twice")
            if entry.source == "resave" and entry.step in ("save", "resave"):
                self._complain(("steps", i), f"'{entry.step}' cannot read from 'resave'")
            if entry.readers.spans and entry.step in ("save", *(one.source for one in listed)):
                self._complain(
                    ("steps", i),
                    f"other steps read what '{entry.step}' writes, so it takes no 'readers'",
                )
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

    def _expectations(
        self,
        at: Location,
        entry: ExpectSection,
        steps: dict[str, str],
        labels: dict[str, set[str]],
    ) -> list[Expectation]:
        """An entry makes one expectation, or one for each item under `only`."""
        whole, found = self._expectation(at, entry, steps, labels), []
        for i, place in enumerate(entry.only):
            here = (*at, "only", i)
            twice = place.values.keys() & entry.variant.keys()
            for key in sorted(twice | ({"tf"} if place.tf.spans and entry.tf.spans else set())):
                self._complain((*here, key), f"'{key}' is given for the whole expectation too")
            variant = self._narrowed(here, place.values, labels) | dict(whole.variant)
            tf = place.tf if place.tf.spans else whole.tf
            found.append(replace(whole, tf=tf, variant=variant, where=self.document.where(*here)))
        return found or [whole]

    def _narrowed(
        self, at: Location, values: dict[str, Any], labels: dict[str, set[str]]
    ) -> dict[str, tuple[str, ...]]:
        narrowed = {}
        for key, written in values.items():
            here = (*at, key)
            self._check_names(here, "variant key", [key], labels)
            if key in labels:
                narrowed[key] = _labels(written, labels[key])
                self._check_names(here, f"value of {key}", narrowed[key], labels[key])
        return narrowed

    def _expectation(
        self,
        at: Location,
        entry: ExpectSection,
        steps: dict[str, str],
        labels: dict[str, set[str]],
    ) -> Expectation:
        """An expectation that could never apply is a mistake, and would hide in silence."""
        for step in entry.step:
            if step not in steps:
                self._complain((*at, "step"), f"this case does not run the step '{step}'")
            if entry.phase:
                phases = STEPS[step].phases
                self._check_names((*at, "phase"), f"phase of {step}", [entry.phase], phases)
        self._check_names((*at, "device"), "device", entry.device, self.project.devices)
        if not all(message.strip() for message in entry.message):
            self._complain((*at, "message"), "an empty message would match anything")
        compares = entry.outcome in (Outcome.MISMATCH, Outcome.FLAKY)
        if (entry.outputs or entry.max_drift is not None) and not compares:
            cause = f"'outputs' and 'max_drift' describe a wrong answer, not '{entry.outcome}'"
            self._complain((*at, "outcome"), cause)
        if (entry.example or entry.links) and not entry.cause:
            self._complain(at, "an expectation with an example or links needs a 'cause'")
        if example := entry.example:
            line = example.inputs, example.code
            if (example.script and any(line)) or not (example.script or all(line)):
                self._complain((*at, "example"), "give either 'inputs' and 'code', or a 'script'")
            elif not example.script and entry.step[0] not in EXAMPLE_STEPS:
                cause = f"only {', '.join(EXAMPLE_STEPS)} take one line, so give a 'script'"
                self._complain((*at, "example"), cause)
        return Expectation(
            steps=entry.step,
            outcome=Outcome(entry.outcome),
            tf=entry.tf,
            writer=entry.writer,
            devices=entry.device,
            runtimes=self._runtimes(at, entry),
            variant=self._narrowed((*at, "variant"), entry.variant, labels),
            phase=entry.phase,
            messages=entry.message,
            outputs=entry.outputs,
            max_drift=entry.max_drift,
            reason=entry.reason.strip(),
            kind=Kind(entry.kind) if entry.kind else None,
            cause=entry.cause,
            links=entry.links,
            example=Example(step=entry.step[0], **dict(entry.example)) if entry.example else None,
            where=self.document.where(*at),
        )

    def _runtimes(self, at: Location, entry: ExpectSection) -> dict[str, RuntimeSet]:
        """A toolchain with a name of its own is also meant by the version that it pins."""
        used = {*KERAS_LINES, *(line.name for step in entry.step if (line := STEPS[step].line))}
        self._check_names((*at, "toolchain"), "toolchain", entry.toolchain, self.project.toolchains)
        found = {}
        for name, releases in entry.runtime.items():
            table = self.project.toolchains_of(name)
            self._check_names((*at, "runtime"), f"release of {name}", releases.names, table)
            if name not in used:
                self._complain((*at, "runtime"), f"no step of this expectation runs on '{name}'")
            pinning = {one.name for one in table.values() if str(one.version) in releases}
            found[name] = replace(releases, names=releases.names | pinning)
        entry = entry.model_copy(update={"runtime": found}) if found else entry
        return upgraded_expectation(entry, self.project).runtime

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
    if isinstance(written, list) and label_text(plain(written)) in known:
        return (label_text(plain(written)),)
    # The text as typed comes first, since the toolchain 3.10 is not 3.1.
    return tuple(
        as_text(item)
        if not isinstance(item, dict | list) and as_text(item) in known
        else label_text(plain(item))
        for item in as_list(written)
    )
