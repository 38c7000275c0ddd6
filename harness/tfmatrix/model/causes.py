"""What counts as a wrong answer, and the small example by which anyone can see one."""

import ast
from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    """What sort of finding a known failure is. A cause of several kinds has the first of them."""

    ORDINARY = "ordinary"
    #: It takes very large, very small or empty inputs.
    EXTREME = "extreme"
    #: It takes NaN or infinity, or lies in the sign of a zero.
    NONFINITE = "nonfinite"
    #: It is documented, or it is meant to be so, as a check of the inputs is.
    INTENDED = "intended"
    #: No value is wrong, but a signature, a file or the use of memory is.
    OTHER = "other"

    @property
    def is_wrong_answer(self) -> bool:
        return self in (Kind.ORDINARY, Kind.EXTREME)


#: The steps for which a script can be made from one line.
EXAMPLE_STEPS = ("load", "jit_compile", "tflite", "onnxruntime", "openvino")


@dataclass(frozen=True, kw_only=True)
class Example:
    """A line of TensorFlow, or else a whole script, that shows a cause in one step."""

    step: str
    #: Python: keyword arguments whose values are numpy's arrays, and an expression of those.
    inputs: str = ""
    code: str = ""
    #: It leaves its answer in `got`.
    script: str = ""
    #: What it needs beside TensorFlow.
    packages: tuple[str, ...] = ()
    python: str | None = None
    #: It shows the fault only on a processor whose name has this.
    processor: str | None = None
    #: What its script prints on these releases of TensorFlow and of the step's runtime.
    prints: str
    tf: str
    runtime: str | None = None
    #: A Python expression.
    right: str
    #: An expression that makes a variable, which the code knows as `v`.
    variable: str = ""
    #: The first dimension of its inputs is left open.
    open_batch: bool = False
    onednn: bool = False
    #: It prints memory that nothing has written.
    varies: bool = False

    @property
    def names(self) -> list[str]:
        return input_names(self.inputs)


def input_names(inputs: str) -> list[str]:
    """Raises SyntaxError unless the text is keyword arguments."""
    call = ast.parse(f"dict({inputs})", mode="eval").body
    if not isinstance(call, ast.Call) or call.args or not all(one.arg for one in call.keywords):
        raise SyntaxError("each input needs a name")
    return [str(one.arg) for one in call.keywords]
