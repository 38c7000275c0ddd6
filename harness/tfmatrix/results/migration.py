"""The format of `migrate --json`."""

from tfmatrix.files import FORMAT
from tfmatrix.results.answers import Answer, ModelAnswer
from tfmatrix.results.base import ReleaseName, Stored


class LayerNote(Stored):
    """One thing that is said of a layer, or of the model as a whole."""

    layer: str
    message: str
    #: For a change, the rule that made it.
    rule: str | None = None


class ModelMigration(Stored):
    """What became of one model."""

    model: str
    #: The path of the file, if one was written.
    written: str | None = None
    #: `safe` if the file was written, and is proven for each use that was asked for.
    answer: Answer
    uses: dict[str, Answer] = {}
    changes: tuple[LayerNote, ...] = ()
    #: Why no file could be made.
    blockers: tuple[LayerNote, ...] = ()
    #: What the original has for training or serving, and the file lacks.
    lost: tuple[LayerNote, ...] = ()
    #: The judge's answer for the file against its original.
    proof: ModelAnswer | None = None
    #: The command that exports it for serving instead, if that was proven.
    export: str | None = None


class Migrations(Stored):
    """The answer of `migrate`."""

    format: int = FORMAT
    release: ReleaseName
    answer: Answer
    models: tuple[ModelMigration, ...]
