"""Run a TFLite file in LiteRT's interpreter."""

from __future__ import annotations

import base64
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from ...data.calls import Caller
from ...job import Job
from . import interpreting

#: A TFLite file whose one op negates one float.
_NEGATE = (
    "GAAAAFRGTDMAAA4AFAAQAAwACAAAAAQADgAAABAAAAAcAAAA0AAAAAMAAAABAAAACAAAAAQABAAEAAAAAQAAABAA"
    "AAAMABQAEAAMAAgABAAMAAAAEAAAADwAAABAAAAARAAAAAEAAAAQAAAAAAAKAAwAAAAIAAQACgAAAAgAAAAMAAAA"
    "AQAAAAEAAAABAAAAAAAAAAEAAAABAAAAAQAAAAAAAAACAAAAMAAAAAQAAADk////CAAAAAwAAAABAAAAeQAAAAEA"
    "AAABAAAADAAMAAgAAAAAAAQADAAAAAgAAAAMAAAAAQAAAHgAAAABAAAAAQAAAAEAAAAQAAAADAAMAAsAAAAAAAQA"
    "DAAAADsAAAAAAAA7"
)


def load(job: Job[Any]) -> Caller:
    return interpreting.load(job, Interpreter)


def smoke() -> None:
    interpreter = Interpreter(model_content=base64.b64decode(_NEGATE))
    interpreter.allocate_tensors()
    interpreter.set_tensor(0, np.ones(1, "float32"))
    interpreter.invoke()
    assert interpreter.get_tensor(1).tolist() == [-1]
