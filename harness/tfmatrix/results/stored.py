"""The format of `matrix.json`. docs/results.md describes each key."""

import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import Annotated, Any

from packaging.version import Version
from pydantic import AfterValidator, BaseModel, ConfigDict, FailFast, field_serializer

from tfmatrix.files import FORMAT
from tfmatrix.model.case import variant_name
from tfmatrix.model.isolation import Isolation
from tfmatrix.model.outcomes import Outcome, Verdict
from tfmatrix.model.variables import SWITCHES
from tfmatrix.worker.messages import OutputResult, OutputRule


@functools.cache
def _version(text: str) -> str:
    Version(text)
    return text


@functools.lru_cache(1024)
def _iso_time(text: str) -> str:
    datetime.fromisoformat(text)
    return text


ReleaseName = Annotated[str, AfterValidator(_version)]
Moment = Annotated[str, AfterValidator(_iso_time)]


def moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


class Stored(BaseModel):
    """The base of the records that are written to files."""

    model_config = ConfigDict(frozen=True, defer_build=True)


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
    computed_on: tuple[str, ...] | None = None
    seconds: float | None = None
    peak_memory: int | None = None
    cached: bool | None = None
    environments: tuple[str, ...] | None = None
    log: str | None = None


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
    runtimes: dict[str, ReleaseName] | None = None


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
    """How a signature's costs compare with the baseline's, through one loader."""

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

    toolchain: str | None = None
    verdict: Verdict
    notes: tuple[str, ...]
    reference: str | None = None
    inputs: str | None = None
    calls: int | None = None
    rows: int | None = None
    reach: Reach | None = None
    not_checked: str | None = None
    perf: Performance | None = None
    #: Of all that the cell was asked to measure, but for its releases and steps.
    digest: str | None = None
    #: When the oldest of its steps really ran. None if none did.
    measured: Moment | None = None
    steps: tuple[StepResult, ...]
    rerun: str = ""

    @property
    def name(self) -> str:
        return variant_name(self.case, self.variant)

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
    #: An `Isolation`, or several where machines differed. Older results have none.
    isolation: str | None = None
    #: The flags that opened something to the jobs, or turned the sandbox off.
    flags: tuple[str, ...] | None = None
    #: The digest of the code that measured.
    rules: str | None = None


class ShardInfo(Stored):
    """The plan that the results belong to, and their part of it."""

    plan: str
    #: From 1, or 0 for the cells that stand. None for a whole plan, run at once or collected.
    index: int | None = None
    count: int


class Answer(StrEnum):
    """Whether a model can move to a release. The gravest comes first."""

    UNSAFE = "unsafe"
    UNKNOWN = "unknown"
    SAFE = "safe"

    @classmethod
    def gravest(cls, answers: Iterable["Answer"]) -> "Answer":
        """With no answer at all, nothing is known."""
        present = set(answers)
        return next((answer for answer in cls if answer in present), cls.UNKNOWN)


class Footing(StrEnum):
    """What makes a release a model's baseline."""

    #: The user or the file names it.
    STATED = "stated"
    ASSUMED = "assumed"
    #: The right one could not be installed, or could not run the model.
    STAND_IN = "stand_in"


class Claim(Stored):
    """One thing that must hold for a model to be `safe`."""

    #: `reference`, `signature`, `step`, `output`, `branches`, `inputs` or `speed`.
    kind: str
    subject: str
    cell: str | None = None
    answer: Answer


class Coverage(Stored):
    """How much of a model was compared. Each pair is the number covered, and the total."""

    rows: int
    signatures: tuple[int, int]
    outputs: tuple[int, int]
    branches: tuple[int, int]
    #: The branches that were not taken, in words.
    missed: tuple[str, ...] | None = None


class Reason(Stored):
    """One thing that makes an answer `unsafe` or `unknown`."""

    answer: Answer
    kind: str
    message: str
    cell: str | None = None
    step: str | None = None
    hint: str | None = None


class Remedy(Stored):
    """The answer that a model gets with some more packages, imports and variables."""

    answer: Answer
    packages: tuple[str, ...]
    imports: tuple[str, ...]
    variables: dict[str, str]
    reasons: tuple[Reason, ...] = ()


class WaiverInfo(Stored):
    """A waiver from `matrix.yaml`, as it stood on the day of the run."""

    reason: str
    until: str
    expired: bool
    #: The answers that it excuses. The first release stored none, and excused both.
    answers: tuple[Answer, ...] = (Answer.UNSAFE, Answer.UNKNOWN)


class ModelAnswer(Stored):
    """Whether one model can move to one release, and why not."""

    model: str
    release: ReleaseName
    answer: Answer
    #: None for a file that was passed over.
    baseline: ReleaseName | None = None
    reasons: tuple[Reason, ...] = ()
    claims: tuple[Claim, ...] | None = None
    rows: int | None = None
    coverage: Coverage | None = None
    #: Neither the file nor the user names the baseline that was used.
    baseline_assumed: bool | None = None
    #: The file or the user says that the baseline is the release itself.
    no_move: bool | None = None
    remedy: Remedy | None = None
    waiver: WaiverInfo | None = None

    @property
    def unexcused(self) -> Answer:
        """Its answer, less what a waiver that is still in force excuses."""
        excused = self.waiver.answers if self.waiver and not self.waiver.expired else ()
        found = {self.answer, *(reason.answer for reason in self.reasons)}
        return Answer.gravest([Answer.SAFE, *found.difference(excused)])


class CheckAnswer(Stored):
    """The answer of `check`, as `--json` prints it."""

    format: int = FORMAT
    answer: Answer
    sentence: str
    models: tuple[ModelAnswer, ...]


class CheckOptions(Stored):
    """What `check` was given, so that `repro` and `accept` can make its cells again."""

    #: Relative to the folder in which the run was started.
    inputs: tuple[str, ...] = ()
    steps: tuple[str, ...] = ()
    tolerance: float | None = None
    packages: tuple[str, ...] = ()
    imports: tuple[str, ...] = ()
    #: Only the values of switches are written. The others are stored as null.
    variables: dict[str, str | None] = {}
    outputs: dict[str, OutputRule] = {}
    runtimes: tuple[str, ...] = ()
    batch: int | None = None
    safe_mode: bool = True
    perf: bool = False
    max_slowdown: float | None = None
    #: What a gate's entry opens. The command line's flags are under `run`.
    allow: tuple[str, ...] = ()
    allow_network: bool = False

    @field_serializer("variables")
    def _without_secrets(self, variables: dict[str, str | None]) -> dict[str, str | None]:
        return {name: value if name in SWITCHES else None for name, value in variables.items()}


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
        """When the cell that has stood longest was measured."""
        return min((cell.measured for cell in self.cells if cell.measured), default=None)

    @property
    def private_cases(self) -> set[str]:
        return {name for name, case in self.cases.items() if case.private or self.is_check}

    def options_for(self, model: str) -> CheckOptions | None:
        return (self.model_options or {}).get(model, self.check_options)

    @property
    def is_check(self) -> bool:
        """Whether `check` wrote it. The first release stored no answer, but marked each cell."""
        return self.check is not None or any(c.inputs or c.not_checked for c in self.cells[:1])
