"""Reports about ops that a model can hold, although some readers cannot run them."""

import tensorflow as tf
from saving import save

_DOUBLE = """
module {
  func.func public @main(%x: tensor<2xf32>) -> tensor<2xf32> {
    %y = stablehlo.add %x, %x : tensor<2xf32>
    return %y : tensor<2xf32>
  }
}
"""


def erf(path):
    save(path, lambda x: tf.math.erf(x), x=[3])


def call_module(path, payload):
    """As jax2tf writes it: with the newest version of the op that the writer has."""
    from tensorflow.compiler.mlir.stablehlo import stablehlo
    from tensorflow.compiler.tf2xla.python import xla

    target = {"oldest": stablehlo.get_minimum_version, "newest": stablehlo.get_current_version}
    serialize = getattr(stablehlo, "serialize_portable_artifact_str", None)
    module = (serialize or stablehlo.serialize_portable_artifact)(_DOUBLE, target[payload]())
    version = xla.call_module_maximum_supported_version()

    def double(x):
        types = {"Tout": [tf.float32], "Sout": [[2]]}
        return xla.call_module([x], version=version, module=module, platforms=["CPU"], **types)[0]

    save(path, double, x=[2])


def cudnn_lstm(path):
    """One step of one cell. Its 16 weights are zero, so every gate is half open."""

    def step(x, cell):
        state = {"input_h": tf.zeros([1, 1, 1]), "input_c": cell}
        lstm = tf.raw_ops.CudnnRNNV3
        return lstm(input=x, params=tf.zeros([16]), sequence_lengths=[1], **state)[0]

    save(path, step, x=[1, 1, 1], cell=[1, 1, 1])


def unequal_strides(path):
    def convolve(x):
        return tf.nn.depthwise_conv2d(x, tf.ones([1, 2, 1, 1]), [1, 1, 2, 1], "VALID")

    save(path, convolve, x=[1, 2, 4, 1])
