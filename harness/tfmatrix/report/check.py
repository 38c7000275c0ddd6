"""What `check` found, with the answer first."""

import itertools
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from packaging.version import Version
from rich.console import Console

from tfmatrix.files import shown
from tfmatrix.jobs.step import TRAIN
from tfmatrix.judge.answer import coverage_line
from tfmatrix.judge.move_words import activities, names_of, remedies_of, remedy_result, safe_uses
from tfmatrix.judge.steps import Change
from tfmatrix.model.outcomes import Outcome, Verdict
from tfmatrix.model.variables import env_argument
from tfmatrix.report.causes import cause_of
from tfmatrix.report.conversions import is_a_conversion, print_conversions, without_conversions
from tfmatrix.report.text import columns, paragraph, unbroken
from tfmatrix.report.words import cost_rows, label
from tfmatrix.results.answers import Answer, CheckOptions, ModelAnswer, Remedy
from tfmatrix.results.describe import path_argument
from tfmatrix.results.stored import CellResult, Matrix, StepResult
from tfmatrix.steps.registry import LOADERS
from tfmatrix.steps.settings import code_for
from tfmatrix.usermodels.proving import Proof
from tfmatrix.words import listed, shortened
from tfmatrix.worker.formats import KERAS, SAVED_MODEL, TFLITE
from tfmatrix.worker.messages import Compared, tap_key

_STAGES = ("load", "call", "compare")
STYLES = {Answer.SAFE: "bold green", Answer.UNSAFE: "bold red", Answer.UNKNOWN: "bold magenta"}
_TITLES = {
    "fails": "FAILS",
    "differs": "DIFFERS",
    "corrected": "DIFFERS, SINCE THE BASELINE WAS WRONG",
    "gone": "GONE",
    "no_package": "NO PACKAGE",
    "runtime_fails": "FAILS ON THE RUNTIME",
    "fails_on_both": "FAILS ON THE BASELINE TOO, SO IT HAS NOT PASSED",
    "recorded_differ": "DIFFERS FROM YOUR RECORDED OUTPUTS",
    "recorded_differ_on_both": "DIFFERS FROM YOUR RECORDED OUTPUTS, AND THE BASELINE DIFFERS TOO",
}
_FAILURE_WORDS = {Verdict.UNEXPECTED: "NEW FAILURE", Verdict.KNOWN: "fails on both"}
_QUOTES_A_FAILURE = ("does_not_load", "no_inputs", "no_baseline", "stand_in")
FailedStep = tuple[CellResult, StepResult]


def print_check(console: Console, matrix: Matrix, out: Path) -> None:
    answer, cells = matrix.check, matrix.cells
    assert answer is not None
    paragraph(console, answer.sentence, style=STYLES[answer.answer])
    reasons = {(r.cell, r.step): r for model in answer.models for r in reversed(model.reasons)}
    findings: dict[str, list[FailedStep]] = {}
    for verdict in (Verdict.UNEXPECTED, Verdict.UNRESOLVED, Verdict.KNOWN):
        for cell, step in ((c, s) for c in cells for s in c.steps if s.verdict is verdict):
            reason = reasons.get((cell.id, step.step))
            title = (
                _TITLES.get(reason.kind, "UNRESOLVED") if reason else "FAILS ON THE BASELINE TOO"
            )
            shown_step = replace(step, message=reason.message) if reason else step
            findings.setdefault(title, []).append((cell, shown_step))
    for title, some in findings.items():
        for same in _by_cause(some):
            _print_cause(console, title, same, matrix, out)
    _print_remedies(console, matrix, answer.models)
    _print_migrations(console, answer.models)
    _print_unknown(console, answer.models, cells)
    for name, group in itertools.groupby(cells, key=lambda cell: cell.case):
        own = list(group)
        console.print()
        baselines = listed(sorted({cell.writer for cell in own}, key=Version))
        paragraph(console, f"{name} (baseline {baselines})", style="bold")
        heading = ("signature", "release", "loader", "load", "call", "match", "drift")
        columns(console, [heading, *_rows(own)], 2)
        for note in dict.fromkeys(_output_notes(own)):
            paragraph(console, note, 2)
        print_conversions(console, own, matrix.baselines or ())
        _print_times(console, own, answer.models)
    own = [cell for cell in cells if not (matrix.options_for(cell.case) or CheckOptions()).against]
    _print_explain_command(console, own, out, (matrix.run and matrix.run.flags) or ())


def print_proof(console: Console, proof: Proof) -> None:
    """How a rewritten copy did against its original, step by step."""
    answer, pairs = proof.answer, proof.pairs
    for pair in pairs:
        for step, change in pair.changes():
            detail = f"the same answers as on {pair.baseline.reader} (drift {step.drift or 0:.2g})"
            if step.step == TRAIN:
                detail = detail.replace("answers", "loss and updates")
            if step.outcome is not Outcome.OK:
                detail = f"{step.outcome}: {step.message}"
            if change not in (Change.FAILS_ON_BOTH, Change.NOT_RUN):
                paragraph(console, f"{pair.baseline.name}, {_step_name(step)}: {detail}")
    _print_unknown(console, [answer], [pair.target for pair in pairs])
    if answer.coverage:
        paragraph(console, coverage_line([answer.coverage]))


def _print_explain_command(
    console: Console, cells: Sequence[CellResult], out: Path, flags: Sequence[str]
) -> None:
    """Offer it for a model that loads, since only then can a part of it show the fault."""
    for cell in cells:
        for step in cell.steps:
            has_parts = cell.step(SAVED_MODEL.loader) or step.step in (KERAS.loader, TFLITE.loader)
            is_inside = step.phase != "load" and step.step != TRAIN
            if (
                step.verdict is Verdict.UNEXPECTED
                and step.outcome.failed
                and has_parts
                and is_inside
            ):
                words = ["tfmatrix", "explain", cell.id, path_argument(shown(out)), *flags]
                console.print()
                unbroken(console, f"To find the op at fault: {shlex.join(words)}")
                return


def _output_notes(cells: Sequence[CellResult]) -> Iterator[str]:
    for cell in cells:
        if cell.reach and cell.reach.turns:
            yield f"{label(cell)} has state, which was written {cell.reach.turns} times in a row."
        if cell.reach and cell.reach.missed and cell.inputs == "given":
            yield f"Your inputs did not reach {listed(cell.reach.missed)}."
        outputs = {k: one for step in cell.steps for k, one in (step.outputs or {}).items()}
        for key, output in outputs.items():
            if output.result is Compared.CONSTANT and tap_key(key) in outputs:
                yield f"{key} never moved, so the last tensor before it that did was compared too."
            elif output.result is Compared.IGNORED:
                yield f"{key} is ignored."
            elif output.seeded:
                yield f"{key} is random, but has a seed, so its values were compared too."
            elif output.draws:
                yield f"{key} is random, so it was compared by its distribution."
            elif output.noise_ratio is not None and output.result is Compared.MATCHES:
                ratio = f"{output.noise_ratio:.2g} times its quantization noise"
                yield f"{key} changes on {cell.reader}, but only by {ratio}."
            elif output.within_noise and output.result is Compared.MATCHES:
                count = f"{output.within_noise:,} of {output.values:,} values"
                yield f"{key}: {count} on {cell.reader} are off by no more than their noise."
            elif output.traded:
                count = f"{output.traded:,} of {output.values:,} values"
                yield f"{key}: {count} trade places with a near-tie on {cell.reader}."


def _rows(cells: Sequence[CellResult]) -> Iterator[tuple[str, ...]]:
    """Loaders and releases that behave alike share a row."""
    for name, group in itertools.groupby(map(without_conversions, cells), key=label):
        alike: dict[tuple[str, ...], list[tuple[str, float | None]]] = {}
        for cell in group:
            by_result: dict[tuple[str, ...], list[StepResult]] = {}
            for step in cell.steps:
                by_result.setdefault(
                    (*_stages(step), "" if step.step in LOADERS else step.step), []
                ).append(step)
            for (*stages, _), steps in by_result.items():
                names = [LOADERS.get(step.step, step.step) for step in steps]
                every = len(names) == sum(step.step in LOADERS for step in cell.steps) > 1
                loader = ("both" if len(names) == 2 else "all") if every else ", ".join(names)
                drift = max((s.drift for s in steps if s.drift is not None), default=None)
                alike.setdefault((loader, *stages), []).append((cell.reader, drift))
        shown_name = name
        for result, seen in alike.items():
            drifts = [drift for _, drift in seen if drift is not None]
            readers = [*dict.fromkeys(reader for reader, _ in seen)]
            for start in range(0, len(readers), 3):
                releases = ", ".join(readers[start : start + 3])
                yield shown_name, releases, *result, _rounded(max(drifts)) if drifts else "-"
                shown_name = ""


def _rounded(drift: float) -> str:
    return f"{drift:.0f}" if 1 <= drift < 1e5 else f"{drift:.1g}"


def _stages(step: StepResult) -> tuple[str, ...]:
    if step.outcome is Outcome.OK:
        return "ok", "ok", "CHANGED" if step.verdict is Verdict.UNEXPECTED else "ok"
    at = _STAGES.index(step.phase) if step.phase in _STAGES else int(step.phase is not None)
    if step.outcome.failed:
        word = _FAILURE_WORDS.get(step.verdict, "fails, unresolved")
    else:
        word = "not checked" if "nothing_compared" in (step.notes or ()) else str(step.outcome)
    return *["ok"] * at, word, *["-"] * (2 - at)


def _by_cause(findings: Iterable[FailedStep]) -> list[list[FailedStep]]:
    groups: dict[str, list[FailedStep]] = {}
    for cell, step in findings:
        message = step.message or ""
        known = cause_of(message, step.outcome)
        # Keras starts each failure to restore a layer alike, and names the cause last.
        _, wrapped, inner = message.rpartition("Exception encountered: ")
        # A converter names the op that it lacks late, where the key does not reach.
        key = message if is_a_conversion(step) else step.failure or message
        whole = known.words if known else key
        cause = cell.name if step.phase == "compare" else inner if wrapped else whole
        groups.setdefault(cause, []).append((cell, step))
    return list(groups.values())


def _print_cause(
    console: Console, title: str, findings: Sequence[FailedStep], matrix: Matrix, out: Path
) -> None:
    cell, step = findings[0]
    console.print()
    style = "bold red" if step.verdict is Verdict.UNEXPECTED else "bold"
    cached = " (cached)" if step.cached else ""
    paragraph(
        console, f"{title}{cached}: {shortened(step.message or step.outcome, 400)}", style=style
    )
    for name, group in itertools.groupby(findings, key=lambda finding: finding[0].case):
        found = list(group)
        steps = dict.fromkeys(_step_name(s) for _, s in found)
        paragraph(
            console, f"{name} on {listed(_releases(c for c, _ in found))} ({', '.join(steps)})", 2
        )
    if cause := cause_of(step.message or "", step.outcome):
        paragraph(console, cause.words, 2)
        options = matrix.options_for(cell.case) or CheckOptions()
        given = {
            *options.packages,
            *options.imports,
            *(env_argument(*v) for v in options.variables.items()),
        }
        missing = [option for option in cause.options if option[1] not in given]
        tried = any(other.case == cell.case for other in matrix.remedies or ())
        if missing and step.verdict is Verdict.UNEXPECTED and not tried:
            unbroken(console, f"  try:   {cell.rerun} {shlex.join(itertools.chain(*missing))}")
    if step.verdict is not Verdict.KNOWN:
        if step.log:
            unbroken(console, f"  log:   {shown(out / step.log)}")
        unbroken(console, f"  rerun: {cell.rerun}")


def _print_remedies(console: Console, matrix: Matrix, models: Sequence[ModelAnswer]) -> None:
    groups: dict[tuple[str, str, str], list[tuple[ModelAnswer, Remedy]]] = {}
    for model, remedy in remedies_of(models):
        result = remedy_result(remedy).removeprefix("still ").upper()
        groups.setdefault((model.release, result, remedy.title), []).append((model, remedy))
    for (release, result, title), group in groups.items():
        first, remedy = group[0]
        console.print()
        heading = f"{result} WITH {title}: {listed(names_of(m for m, _ in group))} on {release}"
        paragraph(console, heading, style=STYLES[remedy.answer])
        for model, own in group:
            for reason in own.reasons[:1]:
                paragraph(console, f"{model.model}: {shortened(reason.message, 300)}", 2)
        steps = {
            "install:": shlex.join(remedy.packages),
            "set:    ": " ".join(map("=".join, remedy.variables.items())),
            "import: ": " ".join(remedy.imports)
            + ", before loading the model" * bool(remedy.imports),
            "load:   ": "load_model(path, compile=False)" * (remedy.compile is False),
            "use:    ": "; ".join(dict.fromkeys(map(code_for, remedy.settings or ()))),
        }
        for name, text in (
            steps.items() if safe_uses(remedy) or remedy.answer is Answer.SAFE else ()
        ):
            if text:
                unbroken(console, f"  {name} {text}")
        own_cells = (
            c for c in matrix.remedies or () if (c.case, c.reader) == (first.model, release)
        )
        cell = next(cell for cell in own_cells if remedy.cell in (None, cell.id))
        unbroken(console, f"  rerun:   {cell.rerun}")


def _print_migrations(console: Console, models: Sequence[ModelAnswer]) -> None:
    for model, offer in ((one, one.migration) for one in models if one.migration):
        console.print()
        heading = f"SAFE FOR {activities(offer.uses).upper()} ONCE MIGRATED"
        paragraph(console, f"{heading}: {model.model} on {model.release}", style="bold green")
        unbroken(console, f"  run: {offer.command}")


def _print_times(
    console: Console, cells: Sequence[CellResult], models: Sequence[ModelAnswer]
) -> None:
    rows = [(name, cell.reader, *rest) for cell in cells for name, *rest in cost_rows(cell)]
    if rows:
        console.print()
        heading = "signature", "release", "runtime", "cost", "baseline", "target", "ratio", "spread"
        columns(console, [heading, *rows], 2)
    for cell in cells:
        reasons = (r for m in models for r in m.reasons if (r.cell, r.kind) == (cell.id, "slower"))
        for reason in reasons:
            paragraph(console, f"TOO SLOW on {cell.reader}: {reason.message}", 2, "bold red")
        for message in dict.fromkeys(one.message for one in cell.timings if one.message):
            paragraph(console, f"Not timed: {shortened(message, 300)}", 2)


def _print_unknown(
    console: Console, models: Sequence[ModelAnswer], cells: Sequence[CellResult]
) -> None:
    """Each claim that is still unknown, grouped by what would settle it."""
    by_id = {cell.id: cell for cell in cells}
    by_hint: dict[str, dict[str, None]] = {}
    for model in models:
        for reason in (one for one in model.reasons if one.answer is Answer.UNKNOWN):
            cell = by_id.get(reason.cell or "")
            name, message = cell.name if cell else model.model, shortened(reason.message, 400)
            if reason.step:  # its message has been printed among the failures
                step = cell.step(reason.step) if cell else None
                shown_above = step is not None and step.verdict is not Verdict.SKIPPED
                message = f"{reason.step} has not passed" + f": {message}" * (not shown_above)
            known = reason.kind in _QUOTES_A_FAILURE and cause_of(
                reason.message, *(step.outcome for step in (cell.steps if cell else ()))
            )
            hint = known.words if known else reason.hint or ""
            by_hint.setdefault(hint, {})[f"{name}: {message}"] = None
    if by_hint:
        console.print()
        paragraph(console, "NOT CHECKED", style="bold")
    for hint, lines in by_hint.items():
        for line in lines:
            paragraph(console, line, 2)
        paragraph(console, hint, 4)


def _releases(cells: Iterable[CellResult]) -> list[str]:
    return sorted({cell.reader for cell in cells}, key=Version)


def _step_name(step: StepResult) -> str:
    return f"{LOADERS[step.step]} loader" if step.step in LOADERS else step.step
