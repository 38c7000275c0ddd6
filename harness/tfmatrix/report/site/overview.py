"""The first screen and the badges: what changed, and what is wrong in the newest releases."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from packaging.version import Version

from tfmatrix.model.outcomes import Verdict
from tfmatrix.model.release import KERAS
from tfmatrix.report.site.publication import Publication
from tfmatrix.report.words import tally
from tfmatrix.results.answers import Answer
from tfmatrix.results.changes import Kind
from tfmatrix.results.stored import CellResult, StepResult
from tfmatrix.words import counted

KINDS = {
    Kind.NEW_FAILURE: "new failure",
    Kind.CHANGED_OUTCOME: "fails another way",
    Kind.FIX: "fixed",
    Kind.CHANGED_MESSAGE: "new message",
    Kind.NEW_DRIFT: "new drift",
    Kind.UNRESOLVED: "not measured",
    Kind.NO_LONGER_MEASURED: "no longer measured",
    Kind.NOW_MEASURED: "now measured",
}
SHOWN = 5
_COLOURS = {Answer.UNSAFE: "#b3401d", Answer.UNKNOWN: "#6b7280", Answer.SAFE: "#1a7f37"}


@dataclass
class Column:
    """One reader's cells, each counted once, by the gravest thing that it has."""

    release: str
    passes: int = 0
    unmeasured: int = 0
    findings: list[tuple[CellResult, StepResult]] = field(default_factory=list)
    #: How many causes of wrong answers it shows: TensorFlow's own, and other runtimes'.
    wrong: int = 0
    wrong_elsewhere: int = 0

    @property
    def words(self) -> str:
        cells = {
            "failing": sum(not step.is_wrong_answer for _, step in self.findings),
            "passing": self.passes,
            "not measured": self.unmeasured,
        }
        causes = [
            counted(count, "wrong answer") + where
            for count, where in ((self.wrong, ""), (self.wrong_elsewhere, " in other runtimes"))
            if count
        ]
        return ", ".join([*causes, *(f"{count} {what}" for what, count in cells.items() if count)])


def link(cell: str) -> str:
    return f"#/?cell={quote(cell, safe='')}"


def columns(site: Publication) -> list[Column]:
    found: dict[str, Column] = {}
    for cell in site.matrix.cells:
        column = found.setdefault(cell.reader, Column(cell.reader))
        if failed := [step for step in cell.steps if step.outcome.failed]:
            column.findings.append((cell, min(failed, key=_gravity)))
        elif cell.verdict in (Verdict.PASS, Verdict.FIXED):
            column.passes += 1
        else:
            column.unmeasured += 1
    for cause in (one for one in site.causes if one.kind.is_wrong_answer):
        for column in map(found.__getitem__, cause.readers):
            column.wrong += not cause.owner
            column.wrong_elsewhere += bool(cause.owner)
    for column in found.values():
        column.findings.sort(key=lambda finding: _gravity(finding[1]))
    return sorted(found.values(), key=lambda column: Version(column.release))


def _gravity(step: StepResult) -> tuple[bool, ...]:
    return not step.verdict.surprising, not step.is_wrong_answer, step.outcome != "crash"


def _one_of_each(column: Column) -> list[tuple[CellResult, StepResult]]:
    """The gravest findings, of which no two have one cause."""
    first: dict[object, tuple[CellResult, StepResult]] = {}
    for cell, step in column.findings:
        first.setdefault(step.cause or step.reason or cell.row, (cell, step))
    return [*first.values()][:SHOWN]


def _newest(found: list[Column]) -> dict[str, Column]:
    return {"nightly" if Version(c.release).is_devrelease else "latest": c for c in found}


def first_screen(site: Publication, found: list[Column]) -> dict[str, Any]:
    matrix, newest = site.matrix, _newest(found)
    started = matrix.run.started if matrix.run else None
    return {
        "tally": tally(matrix.cells),
        "variants": counted(len({cell.row for cell in matrix.cells}), "row"),
        "releases": counted(len(found), "release"),
        "newest": [
            (name, newest[name], _one_of_each(newest[name]))
            for name in ("latest", "nightly")
            if name in newest
        ],
        "run": next((run for run in site.history.runs if run.started == started), None),
        "shown": SHOWN,
    }


def badges(site: Publication, found: list[Column]) -> dict[str, dict[str, str]]:
    matrix, made = site.matrix, {}
    for name, column in ({c.release: c for c in found} | _newest(found)).items():
        colour = "#6b7280" if column.unmeasured and not column.passes else "#1a7f37"
        if column.findings:
            colour = "#a1127b" if column.wrong else "#b3401d"
        text = column.words
        if site.answer:
            answers = {m.answer for m in site.answer.models if m.release == column.release}
            text, colour = next((a.value, _COLOURS[a]) for a in Answer if a in answers)
        made[name] = {"label": f"TensorFlow {column.release}", "text": text, "fill": colour}
    if matrix.run:
        made["measured"] = {"label": "measured", "text": matrix.run.started[:10], "fill": "#1f5fae"}
    return made


def tabs(site: Publication, page: Mapping[str, Any]) -> dict[str, str]:
    """The title of each view that has something to show."""
    has_keras = any(KERAS.name in dict(line.runtimes) for line in page["lines"])
    views = {
        "": ("Models" if site.answer else "Matrix", True),
        "upgrade": ("Upgrade", not site.answer and (len(page["releases"]) > 1 or has_keras)),
        "ops": ("Ops", page["ops"]),
        "wrong": ("Wrong answers", not site.answer and site.causes),
        "backports": ("Backports", site.ledger),
        **{name: (title, True) for name, title in page["runtimes"].items()},
        "changes": ("Changes", any(run.since for run in site.history.runs)),
    }
    return {view: title for view, (title, content) in views.items() if content}
