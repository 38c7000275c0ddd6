"""pytest's collectors and items: the cells of case files, and the models of `matrix.yaml`."""

from __future__ import annotations

import contextlib
import functools
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from tfmatrix.config.beside import looks_like_a_case
from tfmatrix.config.discovery import load_cases
from tfmatrix.config.project import PROJECT_FILES, load_project
from tfmatrix.errors import Exit, Invalid, TfmatrixError
from tfmatrix.judge.answer import exit_code
from tfmatrix.model.isolation import Access
from tfmatrix.model.outcomes import Verdict
from tfmatrix.model.plan import Cell
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Project
from tfmatrix.model.versions import parse_terms
from tfmatrix.report.words import explained
from tfmatrix.results.answers import Answer, CheckOptions
from tfmatrix.results.describe import release_argument
from tfmatrix.run.executor import Executor, open_run
from tfmatrix.run.planner import Planner
from tfmatrix.run.runner import Machine
from tfmatrix.run.selection import Request, find_axes
from tfmatrix.usermodels.checking import measure
from tfmatrix.usermodels.request import Selection, selections
from tfmatrix.usermodels.settling import readers_of
from tfmatrix.words import safe


class Cases:
    """The plugin that collects case files. It holds the planner and the executor."""

    def __init__(self, config: pytest.Config) -> None:
        def option(name: str) -> Any:
            return config.getoption(f"tfmatrix_{name}")

        self._stack = contextlib.ExitStack()
        config.add_cleanup(self._stack.close)
        try:
            project = load_project(config.invocation_params.dir)
            profile = project.profiles[project.default_profile]
            tf, writers = (parse_terms(t) if (t := option(n)) else () for n in ("tf", "writer"))
            devices = [name.strip() for text in option("device") or () for name in text.split(",")]
            paths = tuple(map(os.path.realpath, option("allow") or ()))
            access = Access(paths, option("allow_network"), not option("no_sandbox"))
            backend = option("backend") or profile.backend
            self._machine = Machine(backend, 1, not option("no_cache"), access=access)
            self.planner, self.executor = self._open(project, self._machine)
            self.request = Request(project, tf=tf, writers=writers, devices=devices)
            self.axes = find_axes(self.request, profile, self.planner)
        except (TfmatrixError, Invalid) as error:
            raise pytest.UsageError(f"tfmatrix: {error}") from None

    def _open(self, project: Project, machine: Machine) -> tuple[Planner, Executor]:
        return self._stack.enter_context(open_run(project, machine, Progress()))

    @functools.cached_property
    def gate(self) -> tuple[Planner, Executor]:
        """The run for models, which may need another back end than the cases to confine them."""
        return self._open(self.planner.project, replace(self._machine, must_confine=True))

    def pytest_report_header(self) -> str:
        return f"tfmatrix: back end {self.executor.backend}, isolation {self.executor.isolation}"

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.File | None:
        if file_path.name in PROJECT_FILES:
            is_ours = file_path.parent == self.planner.project.root
            return GateFile.from_parent(parent, path=file_path, cases=self) if is_ours else None
        if file_path.suffix.lower() not in (".yaml", ".yml"):
            return None
        below_cases = file_path.is_relative_to(self.planner.project.cases)
        if below_cases or looks_like_a_case(str(file_path)) or parent.session.isinitpath(file_path):
            return CaseFile.from_parent(parent, path=file_path, cases=self)
        return None

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        """Order the cells by release, so that each release is imported once."""
        places = [i for i, item in enumerate(items) if isinstance(item, CellItem)]
        ours = [item for item in items if isinstance(item, CellItem)]
        for place, item in zip(places, sorted(ours, key=lambda i: i.cell.reader), strict=True):
            items[place] = item


class CaseFile(pytest.File):
    """A case file, whose tests are its cells."""

    def __init__(self, *, cases: Cases, **rest: Any) -> None:
        super().__init__(**rest)
        self.cases = cases

    def collect(self) -> Iterator[pytest.Item]:
        planner = self.cases.planner
        try:
            cells = planner.plan(load_cases([self.path], planner.project), self.cases.axes)
        except TfmatrixError as error:
            raise self.CollectError(safe(str(error))) from None
        for cell in cells:
            yield CellItem.from_parent(self, name=cell.id, cases=self.cases, cell=cell)


class CellItem(pytest.Item):
    """One cell as a test."""

    def __init__(self, *, cases: Cases, cell: Cell, **rest: Any) -> None:
        super().__init__(**rest)
        self._executor, self.cell = cases.executor, cell

    def setup(self) -> None:
        """Measure the cell here, so that a fault of ours is pytest's error and not its failure."""
        try:
            records = self._executor.execute_all([self.cell])
        except TfmatrixError as error:
            pytest.fail(str(error), pytrace=False)
        for name, step in records[self.cell.id].steps.items():
            self.add_report_section("setup", f"{name} log", step.log)
        (self.result,) = self._executor.collect([self.cell], records).matrix.cells
        if self.result.verdict is Verdict.UNRESOLVED:
            pytest.fail(safe(explained(self.result)), pytrace=False)

    def runtest(self) -> None:
        verdict, words = self.result.verdict, safe(explained(self.result))
        if verdict.surprising:
            pytest.fail(f"{verdict}: {words}\nrerun: {self.result.rerun}", pytrace=False)
        if verdict is Verdict.SKIPPED:
            pytest.skip(words)
        if verdict is not Verdict.PASS:
            pytest.xfail(words)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class GateFile(CaseFile):
    """`matrix.yaml`, whose tests are its models on each of their releases."""

    def collect(self) -> Iterator[pytest.Item]:
        planner, typed = (
            self.cases.planner,
            Selection([], self.cases.request.tf, (), CheckOptions()),
        )
        try:
            wanted = selections(typed, planner.project) if planner.project.models else []
            found = [(one, reader) for one in wanted for reader in readers_of(one, planner)]
        except TfmatrixError as error:
            raise self.CollectError(safe(str(error))) from None
        for one, reader in found:
            alone = replace(one, tf=parse_terms([release_argument(reader)]))
            yield ModelItem.from_parent(
                self, name=f"{one.name}@{reader}", cases=self.cases, wanted=alone
            )


class ModelItem(pytest.Item):
    """One entry under `models`, on one release, as a test."""

    def __init__(self, *, cases: Cases, wanted: Selection, **rest: Any) -> None:
        super().__init__(**rest)
        self._cases, self._wanted = cases, wanted

    def setup(self) -> None:
        """An answer that is unknown is pytest's error, and not its failure."""
        try:
            planner, executor = self._cases.gate
            matrix = measure([self._wanted], planner, executor, Progress()).matrix
        except TfmatrixError as error:
            pytest.fail(str(error), pytrace=False)
        if executor.interrupted:
            raise KeyboardInterrupt
        assert matrix.check is not None
        self._answer, self._exit = matrix.check, exit_code(matrix.check.models)
        reasons = (reason.message for model in matrix.check.models for reason in model.reasons)
        reruns = (f"rerun: {cell.rerun}" for cell in matrix.cells[:1])
        self._words = safe("\n".join([matrix.check.sentence, *dict.fromkeys(reasons), *reruns]))
        if self._exit is Exit.FAULT:
            pytest.fail(self._words, pytrace=False)

    def runtest(self) -> None:
        if self._exit is not Exit.OK:
            pytest.fail(self._words, pytrace=False)
        if self._answer.answer is not Answer.SAFE:
            pytest.xfail(safe(self._answer.sentence))

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
