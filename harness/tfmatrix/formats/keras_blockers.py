"""Find what in a Keras file one of the two Keras generations refuses.

The tables come from saving each kind of layer with 2.15.1, and loading it on each later minor.
"""

from collections.abc import Iterator
from typing import Any

from tfmatrix.formats.keras import version_of
from tfmatrix.formats.prediction import Obstacle, obstacle
from tfmatrix.formats.savedmodel.tables import tables
from tfmatrix.worker.formats import H5
from tfmatrix.worker.formats.keras_config import KerasFile

#: For each argument that Keras 2 writes, the layers that refuse it under Keras 3.
_DROPPED_ARGUMENTS = {
    "time_major": ("LSTM", "GRU", "SimpleRNN", "RNN", "ConvLSTM1D", "ConvLSTM2D", "ConvLSTM3D"),
    "groups": (
        *("Conv1DTranspose", "Conv2DTranspose", "Conv3DTranspose"),
        *("DepthwiseConv1D", "DepthwiseConv2D", "SeparableConv1D", "SeparableConv2D"),
    ),
    "kernel_initializer": ("SeparableConv1D", "SeparableConv2D"),
    "query_shape": ("MultiHeadAttention",),
    "noise_shape": ("SpatialDropout1D", "SpatialDropout2D"),
}
_DROPPED_LAYERS = (
    "TFOpLambda",
    "SlicingOpLambda",
    "LocallyConnected1D",
    "RandomHeight",
    "ThresholdedReLU",
)


def keras_blockers(file: KerasFile, is_archive: bool, file_name: str) -> Iterator[Obstacle]:
    known = tables()
    keras_2 = known.between(end="2.16")
    if not is_archive and not file_name.endswith(H5.suffixes):
        yield obstacle("keras", "HDF5 without the ending .h5", "load", keras_2, package="tf_keras")
    if version_of(file) >= (3, 0):
        yield obstacle("keras", "Keras 3", "load", known.everywhere - keras_2)
        return
    if is_archive:
        yield obstacle("keras", "the .keras format", "load", known.between("2.12"))
    for name, config, module in _layers(file.config):
        dropped = [
            key for key, layers in _DROPPED_ARGUMENTS.items() if name in layers and key in config
        ]
        if name in _DROPPED_LAYERS or (name == "Functional" and is_archive and module):
            yield obstacle("keras", name, "load", keras_2, package="tf_keras")
        for key in dropped:
            yield obstacle("keras", name, "load", keras_2, attribute=key, package="tf_keras")


def _layers(config: Any) -> Iterator[tuple[str, dict[str, Any], str | None]]:
    """Each object in a model's description: its class, its arguments and its module."""
    queue = [config]
    while queue:
        value = queue.pop()
        if isinstance(value, dict):
            if isinstance(value.get("class_name"), str) and isinstance(value.get("config"), dict):
                yield value["class_name"], value["config"], value.get("module")
            queue += value.values()
        elif isinstance(value, list):
            queue += value
