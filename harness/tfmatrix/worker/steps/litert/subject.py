"""Import LiteRT in a fork server, and prove that a new environment works."""

from __future__ import annotations

import base64

import numpy as np
from ai_edge_litert.interpreter import Interpreter

#: A TFLite file whose one op negates one float.
_NEGATE = (
    "GAAAAFRGTDMAAA4AFAAQAAwACAAAAAQADgAAABAAAAAcAAAA0AAAAAMAAAABAAAACAAAAAQABAAEAAAAAQAAABAA"
    "AAAMABQAEAAMAAgABAAMAAAAEAAAADwAAABAAAAARAAAAAEAAAAQAAAAAAAKAAwAAAAIAAQACgAAAAgAAAAMAAAA"
    "AQAAAAEAAAABAAAAAAAAAAEAAAABAAAAAQAAAAAAAAACAAAAMAAAAAQAAADk////CAAAAAwAAAABAAAAeQAAAAEA"
    "AAABAAAADAAMAAgAAAAAAAQADAAAAAgAAAAMAAAAAQAAAHgAAAABAAAAAQAAAAEAAAAQAAAADAAMAAsAAAAAAAQA"
    "DAAAADsAAAAAAAA7"
)


def start() -> dict[str, str]:
    return {}


def smoke() -> dict[str, str]:
    interpreter = Interpreter(model_content=base64.b64decode(_NEGATE))
    interpreter.allocate_tensors()
    interpreter.set_tensor(0, np.ones(1, "float32"))
    interpreter.invoke()
    assert interpreter.get_tensor(1).tolist() == [-1]
    return {}
