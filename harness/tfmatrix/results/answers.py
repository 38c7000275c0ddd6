"""The format of `check --json`, and of what `check` adds to `matrix.json`."""

from collections.abc import Iterable
from datetime import date
from enum import StrEnum

from pydantic import field_serializer

from tfmatrix.files import FORMAT
from tfmatrix.model.variables import SWITCHES
from tfmatrix.results.base import ReleaseName, Stored
from tfmatrix.worker.messages import OutputRule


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


class BaselineOrigin(StrEnum):
    """What makes a release a model's baseline."""

    #: The user or the file names it.
    STATED = "stated"
    ASSUMED = "assumed"
    #: The right one could not be installed, or could not run the model.
    STAND_IN = "stand_in"


class Claim(Stored):
    """One thing that must hold for a model to be `safe`."""

    #: `reference`, `signature`, `step`, `use`, `output`, `branches`, `inputs`, `accuracy`
    #: or `speed`.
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


class DataRead(Stored):
    """How one file of evaluation data was read for one signature."""

    file: str
    signature: str
    rows: int
    #: By input or feature, the columns that fed it. A file of bare rows has none.
    fed: dict[str, tuple[str, ...]]
    left_out: tuple[str, ...] = ()
    labels: str | None = None
    #: For images, the ranges in which their pixels were compared.
    pixels: tuple[str, ...] | None = None
    notes: tuple[str, ...] = ()


class AccuracyInfo(Stored):
    """The share of labelled rows that one output gets right on each side."""

    signature: str
    output: str
    rows: int
    baseline: float
    target: float
    #: The number of rows whose prediction changed.
    changed: int
    by_chance: bool | None = None
    pixels: str | None = None
    #: The drop that was allowed, if that was the criterion.
    limit: float | None = None


class Reason(Stored):
    """One thing that makes an answer `unsafe` or `unknown`."""

    answer: Answer
    kind: str
    message: str
    cell: str | None = None
    step: str | None = None
    hint: str | None = None


class Remedy(Stored):
    """The answer that a model gets with other packages, imports and variables, or another load."""

    answer: Answer
    packages: tuple[str, ...]
    imports: tuple[str, ...]
    variables: dict[str, str]
    reasons: tuple[Reason, ...] = ()
    #: False if the model is to be loaded with `compile=False`.
    compile: bool | None = None
    python: str | None = None
    #: As in `CheckOptions`.
    settings: tuple[str, ...] | None = None
    uses: dict[str, Answer] | None = None
    #: One of the cells that tried it.
    cell: str | None = None

    @property
    def cost(self) -> tuple[bool, bool]:
        """A way of loading costs its user least, then a pin, and then another Keras."""
        return self.compile is not False and not self.settings, bool(self.imports)

    @property
    def title(self) -> str:
        if self.compile is False:
            return "compile=False"
        return (
            " ".join(self.imports or self.packages or self.settings or ())
            or f"Python {self.python}"
        )


class MigrationOffer(Stored):
    """A migration that was tried and proven, and not kept."""

    command: str
    #: The uses for which the migrated file is safe.
    uses: tuple[str, ...]


class Culprit(Stored):
    """A package whose move makes some steps unsafe."""

    #: `tensorflow`, `keras`, `numpy` or `python`.
    package: str
    #: The first release with the fault, if `good` is given. Otherwise one that has it.
    release: str
    #: The release next to it that was measured to lack the fault.
    good: str | None = None
    steps: tuple[str, ...]
    #: The packages that moved too, and that no measurement could rule out.
    others: tuple[str, ...] | None = None


class WaiverInfo(Stored):
    """A waiver from `matrix.yaml`, as it was on the day of the run."""

    reason: str
    until: str
    expired: bool
    #: The answers that it excuses.
    answers: tuple[Answer, ...]


class ModelAnswer(Stored):
    """Whether one model can move to one release, and why not."""

    model: str
    release: ReleaseName
    answer: Answer
    #: None for a file that was passed over.
    baseline: ReleaseName | None = None
    keras: str | None = None
    baseline_keras: str | None = None
    python: str | None = None
    baseline_python: str | None = None
    #: The day as of which the release was installed, unless it has its own lock.
    as_of: str | None = None
    #: The pins without which the release, or a package that the model needs, does not start today.
    needed_pins: tuple[str, ...] | None = None
    uses: dict[str, Answer] | None = None
    reasons: tuple[Reason, ...] = ()
    claims: tuple[Claim, ...] | None = None
    rows: int | None = None
    coverage: Coverage | None = None
    #: Neither the file nor the user names the baseline that was used.
    baseline_assumed: bool | None = None
    #: The file or the user says that the baseline is the release itself.
    no_move: bool | None = None
    #: The model that it was compared with, if that is another.
    against: str | None = None
    data: tuple[DataRead, ...] | None = None
    #: Inputs were given, and none of them fits this model.
    took_no_inputs: bool | None = None
    accuracy: tuple[AccuracyInfo, ...] | None = None
    blame: tuple[Culprit, ...] | None = None
    #: The remedies that help, the cheapest first. `remedy` is the first safe one, or else the last.
    remedies: tuple[Remedy, ...] | None = None
    remedy: Remedy | None = None
    migration: MigrationOffer | None = None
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
    #: Each is STEP.OPTION=VALUE.
    settings: tuple[str, ...] = ()
    device: str | None = None
    batch: int | None = None
    labels: str | None = None
    max_accuracy_drop: float | None = None
    pixels: tuple[float, float] | None = None
    against: str | None = None
    uses: tuple[str, ...] = ()
    compile: bool = True
    build: str | None = None
    #: A day, or `release`. Stored results without it are of the release's own lock.
    as_of: str | None = None
    python: str | None = None
    safe_mode: bool = True
    perf: bool = False
    max_slowdown: float | None = None
    #: What a gate's entry opens. The command line's flags are under `run`.
    allow: tuple[str, ...] = ()
    allow_network: bool = False

    @property
    def day(self) -> date | None:
        """The day as of which the targets are installed. None for each release's own time."""
        return None if self.as_of in (None, "release") else date.fromisoformat(str(self.as_of))

    @field_serializer("variables")
    def _without_secrets(self, variables: dict[str, str | None]) -> dict[str, str | None]:
        return {name: value if name in SWITCHES else None for name, value in variables.items()}
