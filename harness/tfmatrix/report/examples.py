"""Write a cause's example as a script that needs nothing of ours."""

from packaging.version import Version

from tfmatrix.model.causes import Example

_MODEL = """\
{first}import numpy as np
{imports}import tensorflow as tf

inputs = dict({inputs})
{variable}

@tf.function({options})
def model({names}):
    return {code}


"""
_SPECS = """\
specs = [tf.TensorSpec({shape}, array.dtype, name) for name, array in inputs.items()]
"""
_SAVE = """\
tf.saved_model.save({root}, "model", model.get_concrete_function(*specs))
"""
_CALL = """\
got = model(*map(tf.constant, inputs.values())).numpy()
"""
#: By step, the module that it imports, and the lines that leave its answer in `got`.
_STEPS = {
    "load": ("", _CALL),
    "jit_compile": ("", _CALL),
    "tflite": (
        "",
        f"""{_SPECS}{_SAVE}\
converted = tf.lite.TFLiteConverter.from_saved_model("model").convert()
interpreter = tf.lite.Interpreter(model_content=converted)
(got,) = interpreter.get_signature_runner()(**inputs).values()
""",
    ),
    "onnxruntime": (
        "import onnxruntime\n",
        f"""{_SPECS}{_SAVE}\
flags = ["--saved-model", "model", "--output", "model.onnx"]
subprocess.run([sys.executable, "-m", "tf2onnx.convert", *flags], check=True)
(got,) = onnxruntime.InferenceSession("model.onnx").run(None, inputs)
""",
    ),
    "openvino": (
        "import openvino\n",
        f"""{_SPECS}{_SAVE}\
openvino.save_model(openvino.convert_model("model"), "model.xml", compress_to_fp16=False)
compiled = openvino.compile_model("model.xml", "CPU", {{{{"INFERENCE_PRECISION_HINT": "f32"}}}})
got = compiled(inputs)[0]
""",
    ),
}
#: What comes before the other imports. The default for oneDNN depends on the processor.
_FIRST = {
    "load": 'import os\n\nos.environ["TF_ENABLE_ONEDNN_OPTS"] = "{onednn}"\n\n',
    "onnxruntime": "import subprocess\nimport sys\n\n",
}
_PRINT = """\
text = np.array2string(got, separator=", ", floatmode="unique")
print(*text.split(), *([] if got.size else ["of shape", got.shape]))
"""


def script(example: Example) -> str:
    return (f"{example.script}\n" if example.script else _from_line(example)) + _PRINT


def _from_line(example: Example) -> str:
    imports, lines = _STEPS[example.step]
    flag = "jit_compile" if Version(example.tf) >= Version("2.5") else "experimental_compile"
    model = _MODEL.format(
        first=_FIRST.get(example.step, "").format(onednn=int(example.onednn)),
        imports=imports,
        inputs=example.inputs,
        variable=example.variable and f"v = {example.variable}\n",
        options=f"autograph=False{f', {flag}=True' * (example.step == 'jit_compile')}",
        names=", ".join(example.names),
        code=example.code,
    )
    shape = (
        "[None, *array.shape[1:]] if array.ndim else []" if example.open_batch else "array.shape"
    )
    root = "tf.train.Checkpoint(v=v)" if example.variable else "tf.Module()"
    return model + lines.format(shape=shape, root=root)


def requirements(example: Example) -> list[str]:
    runtime = [f"{example.step}=={example.runtime}"] if example.runtime else []
    converter = ["tf2onnx"] if example.step == "onnxruntime" else []
    name = "tf-nightly" if Version(example.tf).is_devrelease else "tensorflow"
    return [f"{name}=={example.tf}", *converter, *runtime, *example.packages]
