"""`onnxruntime`: the reader converts the model with tf2onnx, and ONNX Runtime runs it."""

from tfmatrix.model.release import ReleaseLine
from tfmatrix.runtimes.runtime import CONVERTIBLE, CONVERTING, Runtime

LINE = ReleaseLine(
    "onnxruntime",
    "ONNX Runtime",
    "runtimes.onnxruntime",
    ("onnxruntime", "tf2onnx", "onnx"),
    ("onnxruntime",),
    unstated=(("1.18.1", "numpy<2"),),
    oldest="1.15",
)
RUNTIME = Runtime(
    "onnxruntime",
    CONVERTING,
    version=2,
    formats=CONVERTIBLE,
    line=LINE,
    converts=True,
    own_integers=True,
    # onnx 1.19.0 fails at import beside an older ml_dtypes, although its wheel allows that.
    converter_packages=("tf2onnx>=1.16", "onnx!=1.19.0"),
)
