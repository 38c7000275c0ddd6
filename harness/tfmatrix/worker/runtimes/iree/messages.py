"""The arguments and findings of the `iree` step's jobs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Mapping, Sequence

from ...messages import Message, TensorSpec


@dataclass(frozen=True)
class Importing(Message):
    """Turn a SavedModel into MLIR. `signatures` names those that the model has."""

    import_type: str
    exported_names: Sequence[str]
    signatures: Sequence[str]
    tags: Sequence[str]
    #: For the text route, which converts a signature as the importer of the reader's time does.
    lift_variables: bool = False

    @property
    def v1_flags(self) -> tuple[bool, ...]:
        """`lift_variables`, `include_variables_in_initializers` and `upgrade_legacy`."""
        return self.lift_variables, not self.lift_variables, not self.lift_variables

    def command_line(self, model: str, output: str) -> list[str]:
        return [
            model,
            f"--tf-import-type={self.import_type}",
            f"--tf-savedmodel-exported-names={','.join(self.exported_names)}",
            f"--tf-savedmodel-tags={','.join(self.tags)}",
            *("-o", output),
        ]


@dataclass(frozen=True)
class Interface(Message):
    """An imported function: the name of each argument and result, where the MLIR gives one."""

    function: str
    inputs: Sequence[str | None]
    outputs: Sequence[str | None] | None
    keywords: bool = False
    #: For each call, the number of the module that takes it. Without this, there is only one.
    modules: Sequence[int] | None = None


@dataclass(frozen=True)
class Compiling(Message):
    """Compile MLIR with these flags."""

    flags: Sequence[str]


@dataclass(frozen=True)
class Running(Message):
    """Run a compiled module. `outputs` are the signature's."""

    interface: Interface
    outputs: Mapping[str, TensorSpec]
    driver: str


@dataclass(frozen=True)
class Lowering(Message):
    """For a bug report: the pass pipeline in which the MLIR fails."""

    pipeline: str
