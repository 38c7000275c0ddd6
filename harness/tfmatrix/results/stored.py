"""The format of `matrix.json`. docs/results.md describes each key."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import FailFast

from tfmatrix.files import FORMAT
from tfmatrix.model.case import variant_name
from tfmatrix.model.causes import Example, Kind
from tfmatrix.model.isolation import Isolation
from tfmatrix.model.outcomes import Outcome, Verdict
from tfmatrix.model.release import KERAS, WRITER_KERAS
from tfmatrix.results.answers import CheckAnswer, CheckOptions
from tfmatrix.results.base import Moment, ReleaseName, Stored
from tfmatrix.worker.messages import Converted, OutputResult


# A large run has a million of these, which as pydantic models would take gigabytes.
@dataclass(frozen=True, slots=True, kw_only=True)
class StepResult:
    """How one step of a cell ended, and its verdict."""

    step: str
    outcome: Outcome
    verdict: Verdict
    source: str | None = None
    phase: str | None = None
    message: str | None = None
    #: Steps with equal keys fail in the same way.
    failure: str | None = None
    signal: str | None = None
    drift: float | None = None
    outputs: dict[str, OutputResult] | None = None
    #: In a check, if it is wrong on the baseline too: its outputs against the baseline's.
    across: dict[str, OutputResult] | None = None
    counts: dict[str, int] | None = None
    notes: tuple[str, ...] | None = None
    unreadable: bool | None = None
    expected: str | None = None
    reason: str | None = None
    #: Of the expectation that a known failure has met.
    kind: Kind | None = None
    cause: str | None = None
    computed_on: tuple[str, ...] | None = None
    converted: Converted | None = None
    #: The folder in which `check --keep` has put the converted file.
    kept: str | None = None
    seconds: float | None = None
    peak_memory: int | None = None
    cached: bool | None = None
    environments: tuple[str, ...] | None = None
    log: str | None = None

    @property
    def is_wrong_answer(self) -> bool:
        """Any mismatch is one, unless its case says that it is of another kind."""
        return self.outcome is Outcome.MISMATCH and (self.kind or Kind.ORDINARY).is_wrong_answer

    @property
    def is_no_fault(self) -> bool:
        """It differs without being a wrong answer, or it was refused on purpose."""
        if self.outcome is Outcome.MISMATCH:
            return not self.is_wrong_answer
        return (self.outcome, self.kind) == (Outcome.ERROR, Kind.INTENDED)


@dataclass(frozen=True, slots=True, kw_only=True)
class CellName:
    """Which cell it is, in a plan and in results alike."""

    id: str
    case: str
    variant: dict[str, Any]
    writer: ReleaseName
    via: ReleaseName | None = None
    reader: ReleaseName
    device: str
    #: The release of each runtime. One that was asked for is a label of the variant too.
    runtimes: dict[str, str] | None = None

    @property
    def asked(self) -> dict[str, str]:
        """The release of each runtime that was asked for."""
        return {k: name for k, name in (self.runtimes or {}).items() if self.variant.get(k) == name}

    @property
    def is_crossed(self) -> bool:
        """Another release of TensorFlow or of Keras wrote its model."""
        keras = self.asked.get(KERAS.name)
        return self.writer != self.reader or self.asked.get(WRITER_KERAS.name, keras) != keras

    @property
    def labels(self) -> dict[str, Any]:
        """The labels that the case itself gives the variant."""
        asked = self.asked
        return {key: value for key, value in self.variant.items() if key not in asked}


@dataclass(frozen=True, slots=True, kw_only=True)
class Ratio:
    """One cost on a release, and on the baseline. Both are medians, in seconds or in bytes."""

    baseline: float
    release: float
    ratio: float
    #: The spread of the ratio.
    low: float
    high: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Performance:
    """How a signature's costs in one step compare with the baseline's through a loader."""

    step: str
    ratios: dict[str, Ratio]
    #: Why there are no ratios.
    message: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Reach:
    """How far a signature's calls reach, as it was measured on the baseline."""

    #: How many of the calls were generated.
    generated: int | None = None
    #: How many times in a row each signature that writes its state was called.
    turns: int | None = None
    #: None if it could not be measured, and `refusal` then says why.
    branches: int | None = None
    missed: tuple[str, ...] = ()
    refusal: str | None = None
    warm_up_error: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class CellResult(CellName):
    """One measured cell, with its steps and its verdict."""

    verdict: Verdict
    notes: tuple[str, ...]
    reference: str | None = None
    inputs: str | None = None
    calls: int | None = None
    rows: int | None = None
    reach: Reach | None = None
    not_checked: str | None = None
    perf: Performance | None = None
    #: The costs of its conversions, against the same loader on the baseline.
    converted_perf: tuple[Performance, ...] | None = None
    #: Of all that the cell was asked to measure, but for its releases and steps.
    digest: str | None = None
    #: The version of each kind of job that measured it.
    versions: dict[str, int] | None = None
    #: When the oldest of its steps really ran. None if none did.
    measured: Moment | None = None
    steps: tuple[StepResult, ...]
    rerun: str = ""

    @property
    def timings(self) -> tuple[Performance, ...]:
        return (self.perf, *(self.converted_perf or ())) if self.perf else ()

    @property
    def name(self) -> str:
        return variant_name(self.case, self.variant)

    @property
    def row(self) -> str:
        """Its name without the releases of runtimes."""
        return variant_name(self.case, self.labels) if self.runtimes else self.name

    def step(self, name: str) -> StepResult | None:
        return next((step for step in self.steps if step.step == name), None)

    def release_for(self, step: str) -> str:
        return self.writer if step == "save" else (step == "resave" and self.via) or self.reader


class EnvironmentInfo(Stored):
    """An environment that steps ran in."""

    name: str
    backend: str
    isolation: Isolation | None = None
    python: str | None = None
    protobuf: str | None = None
    image: str | None = None
    lock: str | None = None
    packages: dict[str, str]


class CaseInfo(Stored):
    """A case that cells were made from."""

    title: str
    links: tuple[str, ...]
    #: Relative to the folder in which the run was started.
    file: str | None = None
    #: Of the model's code and the calls: what is measured, not what is expected.
    digest: str | None = None
    private: bool | None = None
    #: By cause, the examples of its expectations.
    examples: dict[str, Example] | None = None
    #: By cause, the links of its expectations.
    reports: dict[str, tuple[str, ...]] | None = None


class DeviceInfo(Stored):
    """The settings of a device that cells ran on."""

    gpu: bool
    tf32: bool | None = None
    replicas: int
    variables: dict[str, str]


class RunInfo(Stored):
    """When, where and by which tfmatrix the cells were measured."""

    tfmatrix: str
    started: str
    seconds: float
    cpu: str
    gpu: str | None = None
    backend: str | None = None
    #: An `Isolation`, or several where machines differed.
    isolation: str | None = None
    #: The flags that opened something to the jobs, or turned the sandbox off.
    flags: tuple[str, ...] | None = None
    #: The digest of tfmatrix's source, as provenance.
    rules: str | None = None
    #: The version of each kind of job in that tfmatrix.
    versions: dict[str, int] | None = None


class ShardInfo(Stored):
    """The plan that the results belong to, and their part of it."""

    plan: str
    #: From 1, or 0 for the cells that are reused. None for a whole plan, run at once or collected.
    index: int | None = None
    count: int


class Matrix(Stored):
    """The results of a run."""

    format: int = FORMAT
    run: RunInfo | None = None
    shard: ShardInfo | None = None
    cases: dict[str, CaseInfo] = {}
    devices: dict[str, DeviceInfo] = {}
    environments: dict[str, EnvironmentInfo] = {}
    #: What to type for each release that is a build of the user's own.
    own_builds: dict[str, str] | None = None
    #: These are in the results of `check` only.
    check: CheckAnswer | None = None
    check_options: CheckOptions | None = None
    #: By model, where `matrix.yaml` gave it options of its own.
    model_options: dict[str, CheckOptions] | None = None
    baselines: tuple[CellResult, ...] | None = None
    #: The cells that tried a remedy.
    remedies: tuple[CellResult, ...] | None = None
    cells: Annotated[tuple[CellResult, ...], FailFast()]

    def files(self) -> Iterator[str]:
        """The locks and logs that it points to."""
        yield from (env.lock for env in self.environments.values() if env.lock)
        cells = (*self.cells, *(self.baselines or ()), *(self.remedies or ()))
        yield from (step.log for cell in cells for step in cell.steps if step.log)

    @property
    def oldest(self) -> str | None:
        """When the oldest cell was measured."""
        return min((cell.measured for cell in self.cells if cell.measured), default=None)

    @property
    def private_cases(self) -> set[str]:
        return {name for name, case in self.cases.items() if case.private or self.is_check}

    def options_for(self, model: str) -> CheckOptions | None:
        return (self.model_options or {}).get(model, self.check_options)

    @property
    def is_check(self) -> bool:
        return self.check is not None
