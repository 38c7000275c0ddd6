"""Read a case's expectations, and refuse those that could never apply."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from typing import Any

from tfmatrix.config.case_schema import ExpectSection
from tfmatrix.config.document import Location, Problems, plain
from tfmatrix.config.fields import as_list, as_text
from tfmatrix.config.upgrade import upgraded_expectation
from tfmatrix.model.case import Expectation, Variant, label_text
from tfmatrix.model.causes import EXAMPLE_STEPS, Example, Kind
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.project import Project
from tfmatrix.model.release import KERAS_LINES
from tfmatrix.model.versions import RuntimeSet
from tfmatrix.steps.registry import STEPS


def read_expectations(
    entries: Sequence[ExpectSection],
    steps: Container[str],
    variants: Sequence[Variant],
    project: Project,
    problems: Problems,
) -> tuple[Expectation, ...]:
    labels = {
        key: {label_text(variant.labels[key]) for variant in variants} for key in variants[0].labels
    }
    reader = _Reader(steps, labels, project, problems)
    return tuple(
        one for i, entry in enumerate(entries) for one in reader.read(("expect", i), entry)
    )


@dataclass
class _Reader:
    steps: Container[str]
    #: The values that each key of the variants takes.
    labels: dict[str, set[str]]
    project: Project
    problems: Problems

    def read(self, at: Location, entry: ExpectSection) -> list[Expectation]:
        """An entry makes one expectation, or one for each item under `only`."""
        whole, found = self._expectation(at, entry), []
        for i, place in enumerate(entry.only):
            here = (*at, "only", i)
            twice = place.values.keys() & entry.variant.keys()
            for key in sorted(twice | ({"tf"} if place.tf.spans and entry.tf.spans else set())):
                self.problems.complain(
                    (*here, key), f"'{key}' is given for the whole expectation too"
                )
            variant = self._narrowed(here, place.values) | dict(whole.variant)
            tf = place.tf if place.tf.spans else whole.tf
            found.append(
                replace(whole, tf=tf, variant=variant, where=self.problems.document.where(*here))
            )
        return found or [whole]

    def _narrowed(self, at: Location, values: dict[str, Any]) -> dict[str, tuple[str, ...]]:
        narrowed = {}
        for key, written in values.items():
            here = (*at, key)
            self.problems.check_names(here, "variant key", [key], self.labels)
            if key in self.labels:
                narrowed[key] = _labels(written, self.labels[key])
                self.problems.check_names(here, f"value of {key}", narrowed[key], self.labels[key])
        return narrowed

    def _expectation(self, at: Location, entry: ExpectSection) -> Expectation:
        for step in entry.step:
            if step not in self.steps:
                self.problems.complain((*at, "step"), f"this case does not run the step '{step}'")
            if entry.phase:
                phases = STEPS[step].phases
                self.problems.check_names((*at, "phase"), f"phase of {step}", [entry.phase], phases)
        self.problems.check_names((*at, "device"), "device", entry.device, self.project.devices)
        if not all(message.strip() for message in entry.message):
            self.problems.complain((*at, "message"), "an empty message would match anything")
        compares = entry.outcome in (Outcome.MISMATCH, Outcome.FLAKY)
        if (entry.outputs or entry.max_drift is not None) and not compares:
            cause = f"'outputs' and 'max_drift' describe a wrong answer, not '{entry.outcome}'"
            self.problems.complain((*at, "outcome"), cause)
        if (entry.example or entry.links) and not entry.cause:
            self.problems.complain(at, "an expectation with an example or links needs a 'cause'")
        if example := entry.example:
            line = example.inputs, example.code
            if (example.script and any(line)) or not (example.script or all(line)):
                self.problems.complain(
                    (*at, "example"), "give either 'inputs' and 'code', or a 'script'"
                )
            elif not example.script and entry.step[0] not in EXAMPLE_STEPS:
                cause = f"only {', '.join(EXAMPLE_STEPS)} take one line, so give a 'script'"
                self.problems.complain((*at, "example"), cause)
        return Expectation(
            steps=entry.step,
            outcome=Outcome(entry.outcome),
            tf=entry.tf,
            writer=entry.writer,
            devices=entry.device,
            runtimes=self._runtimes(at, entry),
            variant=self._narrowed((*at, "variant"), entry.variant),
            phase=entry.phase,
            messages=entry.message,
            outputs=entry.outputs,
            max_drift=entry.max_drift,
            reason=entry.reason.strip(),
            kind=Kind(entry.kind) if entry.kind else None,
            cause=entry.cause,
            links=entry.links,
            example=Example(step=entry.step[0], **dict(entry.example)) if entry.example else None,
            where=self.problems.document.where(*at),
        )

    def _runtimes(self, at: Location, entry: ExpectSection) -> dict[str, RuntimeSet]:
        """A toolchain with a name of its own is also meant by the version that it pins."""
        used = {*KERAS_LINES, *(line.name for step in entry.step if (line := STEPS[step].line))}
        self.problems.check_names(
            (*at, "toolchain"), "toolchain", entry.toolchain, self.project.toolchains
        )
        found = {}
        for name, releases in entry.runtime.items():
            table = self.project.toolchains_of(name)
            self.problems.check_names((*at, "runtime"), f"release of {name}", releases.names, table)
            if name not in used:
                self.problems.complain(
                    (*at, "runtime"), f"no step of this expectation runs on '{name}'"
                )
            pinning = {one.name for one in table.values() if str(one.version) in releases}
            found[name] = replace(releases, names=releases.names | pinning)
        entry = entry.model_copy(update={"runtime": found}) if found else entry
        return upgraded_expectation(entry, self.project).runtime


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
