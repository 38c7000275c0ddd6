"""The arguments of the `tflite` step's jobs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Mapping, Sequence

from ...messages import Message, Reading


@dataclass(frozen=True)
class Converting(Reading):
    """Convert one signature of a model."""

    quantize: bool
    float16: bool
    int8: bool
    select_tf_ops: bool
    custom_ops: bool
    #: The other signatures that are converted with it, since they write its state.
    writers: Sequence[str] = ()


@dataclass(frozen=True)
class Interpreting(Message):
    """Run a converted signature, which has these outputs."""

    signature: str
    outputs: Sequence[str]
    options: Mapping[str, bool]
