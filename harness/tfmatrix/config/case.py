"""Read one case file, and check what no single key can."""

import os
import re
from pathlib import Path

from tfmatrix.config import assets
from tfmatrix.config.case_schema import CaseFile
from tfmatrix.config.document import Document, Location, Problems, read_document
from tfmatrix.config.expectations import read_expectations
from tfmatrix.config.fields import validate
from tfmatrix.config.model_files import format_of
from tfmatrix.config.sources import find_export, find_modules
from tfmatrix.config.variants import read_variants
from tfmatrix.errors import BadInput, Invalid
from tfmatrix.model.case import (
    Case,
    Download,
    Export,
    Fix,
    Requirements,
    Source,
    Variant,
    Writer,
)
from tfmatrix.model.project import Project
from tfmatrix.model.release import Extras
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
        self.problems = Problems(document)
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
        self.problems.check_names(
            ("requires", "device"), "device", needs.device, self.project.devices
        )
        for name, step in STEPS.items():
            if step.line and (pinned := getattr(getattr(file, name, None), "toolchain", None)):
                toolchains = self.project.toolchains_of(step.line.name)
                self.problems.check_names((name, "toolchain"), "toolchain", pinned, toolchains)
        variants, steps = read_variants(file, self.document, self.problems), self._steps()
        model, custom = self._model(variants), self._custom(variants)
        written_by, downloads = self._written_by(), self._downloads()
        if "gradient" in steps and not all(
            any(call.gradients for call in variant.calls) for variant in variants
        ):
            hint = "Give a call `gradients`: for an input, that of the sum of the float outputs."
            self.problems.complain(
                ("steps",), "the step 'gradient' has nothing to compare with", hint
            )
        expectations = read_expectations(file.expect, steps, variants, self.project, self.problems)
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

    def _check_returned_calls(self, variants: tuple[Variant, ...]) -> None:
        for calls in (v.calls for v in variants if any(call.returned for call in v.calls)):
            if self.file.saved_model is not None or self.format != SAVED_MODEL:
                cause = "only a function that writes a SavedModel can return the calls"
                return self.problems.complain(("calls",), cause)
            if calls != (WrittenCall(returned=True),):
                return self.problems.complain(("calls",), "'returned' stands for all the calls")
        return None

    def _model(self, variants: tuple[Variant, ...]) -> Export | Path | None:
        file = self.file
        if file.model is None and file.saved_model is not None:
            return self._saved_model(file.saved_model, variants)
        if file.model is None or file.saved_model is not None:
            self.problems.complain(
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
                self.problems.complain(("steps", i), "'custom' and 'function' go together", hint)
            elif entry.function is not None:
                found = self._function(entry.function, ("steps", i), variants)
        return found

    def _modules(self) -> tuple[tuple[str, ...], dict[str, Source]]:
        try:
            return find_modules(self.file.requires.imports, self.folder)
        except Invalid as error:
            self.problems.complain(("requires", "imports"), str(error), error.hint)
            return (), {}

    def _written_by(self) -> Writer | None:
        own, needs = self.file.written_by, self.file.requires
        if own is None:
            return None
        span, *others = own.tf.spans
        if others or not span.single:
            self.problems.complain(
                ("written_by",), "a model has one writer", "Write it like 2.11.0."
            )
        packages = (*needs.packages, *own.packages)
        return Writer(span, Extras(packages, own.as_of or needs.as_of, own.python or needs.python))

    def _downloads(self) -> tuple[Download, ...]:
        downloads = self.file.requires.downloads
        for name in downloads:
            at, first = ("requires", "downloads", name), name.partition("/")[0]
            if not all(re.fullmatch(r"\w[\w .+-]*", part) for part in name.split("/")):
                self.problems.complain(at, f"'{name}' is not a plain path below the case's folder")
            elif (self.folder / first).exists():
                self.problems.complain(at, f"the case's folder has a '{first}' already")
        return tuple(Download(name, d.url, d.sha256.lower()) for name, d in downloads.items())

    def _function(self, name: str, at: Location, variants: tuple[Variant, ...]) -> Export | None:
        file = self.file
        root = cases_root(self.document.path) or self.folder
        listed = [Path(os.path.normpath(self.folder / name)) for name in file.files]
        for i, path in enumerate(listed):
            if not path.resolve().is_relative_to(root.resolve()):
                self.problems.complain(
                    ("files", i), f"'{file.files[i]}' lies outside the case's folder"
                )
            elif not path.exists():
                self.problems.complain(("files", i), f"there is no file '{file.files[i]}'")
        params = [dict(variant.params) for variant in variants]
        try:
            return find_export(name, self.folder, root, [] if self.problems else listed, params)
        except Invalid as error:
            self.problems.complain(at, str(error), error.hint)
        except BadInput as error:
            self.problems += error.problems
        return None

    def _saved_model(self, name: str, variants: tuple[Variant, ...]) -> Path:
        folder = (self.folder / os.path.expanduser(name)).resolve()
        if self.format != SAVED_MODEL:
            folder = Path(os.path.abspath(self.folder / os.path.expanduser(name)))
            if "saves" in self.file.model_fields_set:
                self.problems.complain(("saves",), "a model that exists already is not saved")
        elif not any(folder.joinpath(f"saved_model.{end}").is_file() for end in ("pb", "pbtxt")):
            self.problems.complain(
                ("saved_model",),
                f"'{name}' is not a folder with a saved_model.pb, or a model's file",
            )
        elif cause := assets.stray_asset(folder):
            self.problems.complain(("saved_model",), cause, assets.HINT)
        if any(v.params for v in variants) and not any(s.function for s in self.file.steps):
            self.problems.complain(
                ("saved_model",), "a model that exists already takes no parameters"
            )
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
                self.problems.complain(("steps", i), cause, f"Choose from: {', '.join(able)}.")
            if entry.step in steps:
                self.problems.complain(("steps", i), f"the step '{entry.step}' is listed twice")
            if entry.source == "resave" and entry.step in ("save", "resave"):
                self.problems.complain(("steps", i), f"'{entry.step}' cannot read from 'resave'")
            if entry.readers.spans and entry.step in ("save", *(one.source for one in listed)):
                self.problems.complain(
                    ("steps", i),
                    f"other steps read what '{entry.step}' writes, so it takes no 'readers'",
                )
            steps[entry.step] = entry.source
        for source in {"save", *steps.values()}:
            steps.setdefault(source, "save")
        if self.file.saved_model is not None:
            del steps["save"]  # nobody saves, so there is nothing to report
            if not steps:
                self.problems.complain(
                    ("steps",), "a model that exists already needs a step besides 'save'"
                )
        return {name: steps[name] for name in STEPS if name in steps}

    def _fix(self, steps: dict[str, str]) -> Fix | None:
        fix = self.file.fix
        if fix is None:
            return None
        if fix.step and fix.step not in steps:
            self.problems.complain(("fix", "step"), f"this case does not run the step '{fix.step}'")
        for name in fix.branches:
            if not re.fullmatch(r"\d+\.\d+", name):
                at = ("fix", "branches", name)
                self.problems.complain(at, f"'{name}' is not a branch", "Write it like 2.8.")
        return Fix(fix.step, fix.branches)
