"""The built-in layers of Keras 2.15 that it can load again, by the tensor that they take."""

import numpy as np
import tensorflow as tf

keras = tf.keras
L = keras.layers
WORDS = ["the", "cat", "sat", "dog", "ran", "far"]
_ACTIVATIONS = """elu exponential gelu hard_sigmoid linear mish relu selu sigmoid softmax softplus
    softsign swish tanh""".split()
_WEIGHED = {
    "kernel_initializer": "he_normal",
    "kernel_regularizer": "l2",
    "kernel_constraint": "max_norm",
    "bias_initializer": keras.initializers.RandomUniform(),
}


def _adapted(layer, data):
    layer.adapt(data)
    return layer


def _two(layer):
    """For a layer that takes two tensors of one shape."""
    return lambda x: layer([x, L.Dense(x.shape[-1], "tanh")(x)])


def _with_states(kind):
    def apply(x):
        x, *states = kind(3, return_sequences=True, return_state=True)(x)
        return kind(3, return_sequences=True)(x, initial_state=states)

    return apply


def _of_rank(n):
    """The layers that come in one, two and three dimensions."""

    def get(stem):
        return getattr(L, stem.replace("N", f"{n}D", 1) if "N" in stem else f"{stem}{n}D")

    found = {
        "Conv": lambda: get("Conv")(3, 2, activation="tanh", **_WEIGHED),
        "ConvStrided": lambda: get("Conv")(2, 3, strides=2, padding="same"),
        "ConvDilated": lambda: get("Conv")(2, 2, dilation_rate=2, use_bias=False),
        "ConvTranspose": lambda: get("ConvNTranspose")(2, 3, strides=2, padding="same"),
        "MaxPooling": lambda: get("MaxPooling")(2, padding="same"),
        "AveragePooling": lambda: get("AveragePooling")(3, 2, "same"),
        "GlobalMaxPooling": get("GlobalMaxPooling"),
        "GlobalAveragePooling": lambda: get("GlobalAveragePooling")(keepdims=n == 2),
        "Cropping": lambda: get("Cropping")(1),
        "ZeroPadding": lambda: get("ZeroPadding")(1),
        "UpSampling": lambda: get("UpSampling")(2),
        "SpatialDropout": lambda: get("SpatialDropout")(0.2),
    }
    if n < 3:
        found["DepthwiseConv"] = lambda: get("DepthwiseConv")(2, depth_multiplier=2)
        found["SeparableConv"] = lambda: get("SeparableConv")(3, 2, padding="same")
        found["LocallyConnected"] = lambda: get("LocallyConnected")(2, 2, n, activation="tanh")
    return {f"{name}{n}D": make for name, make in found.items()}


ANY = {
    **{f"Activation_{name}": lambda name=name: L.Activation(name) for name in _ACTIVATIONS},
    "Dense": lambda: L.Dense(4, "hard_sigmoid", **_WEIGHED),
    "DenseLayerActivation": lambda: L.Dense(4, L.LeakyReLU(0.1)),
    "DenseFunction": lambda: L.Dense(4, tf.nn.softmax),
    "DenseSlash": lambda: L.Dense(4, name=f"block/dense{keras.backend.get_uid('slash')}"),
    "EinsumDense": lambda: L.EinsumDense("...a,ab->...b", 3, "tanh", "b"),
    "ELU": lambda: L.ELU(0.7),
    "LeakyReLU": lambda: L.LeakyReLU(0.15),
    "PReLU": L.PReLU,
    "ReLU": lambda: L.ReLU(2.0, 0.1, 0.2),
    "Softmax": L.Softmax,
    "ThresholdedReLU": lambda: L.ThresholdedReLU(0.1),
    "BatchNormalization": L.BatchNormalization,
    "SyncBatchNormalization": L.experimental.SyncBatchNormalization,
    "LayerNormalization": L.LayerNormalization,
    "GroupNormalization": lambda: L.GroupNormalization(1),
    "UnitNormalization": L.UnitNormalization,
    "Normalization": lambda: L.Normalization(None, 0.5, 2.0),
    "NormalizationAdapted": lambda: (
        lambda x: _adapted(L.Normalization(), np.random.normal(1, 2, (9, *x.shape[1:])))(x)
    ),
    "Rescaling": lambda: L.Rescaling(0.5, 0.1),
    "Dropout": lambda: L.Dropout(0.3),
    "AlphaDropout": lambda: L.AlphaDropout(0.2),
    "GaussianDropout": lambda: L.GaussianDropout(0.2),
    "GaussianNoise": lambda: L.GaussianNoise(0.2),
    "ActivityRegularization": lambda: L.ActivityRegularization(0.01, 0.01),
    "Identity": L.Identity,
    "Flatten": L.Flatten,
    "Reshape": lambda: L.Reshape((-1, 1)),
    "Lambda": lambda: L.Lambda(lambda x: tf.math.l2_normalize(x, -1) * 2),
    **{
        name: lambda name=name: _two(getattr(L, name)())
        for name in "Add Subtract Multiply Average Maximum Minimum Concatenate".split()
    },
}
RECURRENT = {
    "SimpleRNN": lambda: L.SimpleRNN(3, return_sequences=True),
    "LSTM": lambda: L.LSTM(3, return_sequences=True, dropout=0.1),
    "LSTMLast": lambda: L.LSTM(3, go_backwards=True),
    "LSTMGates": lambda: L.LSTM(3, recurrent_activation="hard_sigmoid", return_sequences=True),
    "LSTMStates": lambda: _with_states(L.LSTM),
    "GRU": lambda: L.GRU(3, return_sequences=True),
    "GRUOld": lambda: L.GRU(3, recurrent_activation="hard_sigmoid", reset_after=False),
    "GRUStates": lambda: _with_states(L.GRU),
    "GRUUnrolled": lambda: L.GRU(3, unroll=True, return_sequences=True),
    "RNN": lambda: L.RNN(L.LSTMCell(3), return_sequences=True),
    "StackedRNNCells": lambda: L.RNN([L.GRUCell(3), L.SimpleRNNCell(2)], return_sequences=True),
    "Bidirectional": lambda: L.Bidirectional(L.LSTM(2, return_sequences=True)),
    "BidirectionalSum": lambda: L.Bidirectional(L.GRU(2), "sum"),
    "TimeDistributed": lambda: L.TimeDistributed(L.Dense(3, "tanh")),
    "TimeDistributedModel": lambda: L.TimeDistributed(
        keras.Sequential([L.Dense(3), L.LayerNormalization()])
    ),
    "Attention": lambda: _two(L.Attention(use_scale=True)),
    "AdditiveAttention": lambda: _two(L.AdditiveAttention()),
    "MultiHeadAttention": lambda: lambda x: L.MultiHeadAttention(2, 3)(x, x, use_causal_mask=True),
    "GlobalAveragePooling1D": L.GlobalAveragePooling1D,
}
#: By the rank of the tensor that they take, with its rows.
BY_RANK = {
    2: {"RepeatVector": lambda: L.RepeatVector(5), "Dot": lambda: _two(L.Dot(1))},
    3: {
        **_of_rank(1),
        **RECURRENT,
        "Conv1DCausal": lambda: L.Conv1D(3, 2, padding="causal"),
        "LSTMTimeMajor": lambda: L.LSTM(3, time_major=True, return_sequences=True),
        # Keras 2 cannot load these ops again as layers, so files hold them only in a Lambda.
        "LambdaOps": lambda: L.Lambda(
            lambda x: tf.reshape(
                tf.einsum("btf,bsf->bts", x, tf.cast(x == tf.abs(x), "float32"))
                + tf.cast(x[..., :1] != 0.0, "float32"),
                tf.stack([tf.shape(x)[0], x.shape[1] ** 2]),
            )
        ),
        "Permute": lambda: L.Permute((2, 1)),
        "SoftmaxAxes": lambda: L.Softmax([1, 2]),
    },
    4: {
        **_of_rank(2),
        "ConvLSTM1D": lambda: L.ConvLSTM1D(2, 2),
        "UpSamplingBilinear": lambda: L.UpSampling2D(2, interpolation="bilinear"),
        "Resizing": lambda: L.Resizing(5, 4),
        "CenterCrop": lambda: L.CenterCrop(3, 3),
        "RandomCrop": lambda: L.RandomCrop(3, 3),
        "RandomFlip": L.RandomFlip,
        "RandomBrightness": lambda: L.RandomBrightness(0.2),
        "RandomContrast": lambda: L.RandomContrast(0.2),
        "RandomHeight": lambda: L.RandomHeight(0.2),
        "RandomWidth": lambda: L.RandomWidth(0.2),
        "RandomRotation": lambda: L.RandomRotation(0.2),
        "RandomTranslation": lambda: L.RandomTranslation(0.2, 0.2),
        "RandomZoom": lambda: L.RandomZoom(0.2),
    },
    5: {**_of_rank(3), "ConvLSTM2D": lambda: L.ConvLSTM2D(2, 2, return_sequences=True)},
    6: {"ConvLSTM3D": lambda: L.ConvLSTM3D(2, 2)},
}
SHAPES = {2: (5,), 3: (6, 4), 4: (6, 6, 3), 5: (4, 4, 4, 2), 6: (2, 3, 3, 3, 1)}
_SENTENCES = ["the cat sat", "the dog ran far", "a cat ran"]
#: The layers that a model can only start with: each with its input's shape and type.
FIRST = {
    "Embedding": ((6,), "int32", lambda: [L.Embedding(10, 4, input_length=6)]),
    "EmbeddingMask": ((6,), "int32", lambda: [L.Embedding(10, 4, mask_zero=True)]),
    "Masking": ((6, 4), "float32", lambda: [L.Masking()]),
    "CategoryEncoding": ((3,), "int32", lambda: [L.CategoryEncoding(10, "count")]),
    "Hashing": ((3,), "string", lambda: [L.Hashing(7), L.Embedding(7, 3)]),
    "HashedCrossing": (
        (1,),
        "int32",
        lambda: [lambda x: L.HashedCrossing(7)([x, x + 1]), L.Embedding(7, 3)],
    ),
    "IntegerLookup": (
        (3,),
        "int64",
        lambda: [L.IntegerLookup(vocabulary=[3, 1, 5]), L.Embedding(4, 3)],
    ),
    "StringLookup": (
        (3,),
        "string",
        lambda: [_adapted(L.StringLookup(output_mode="multi_hot"), WORDS)],
    ),
    "Discretization": (
        (3,),
        "float32",
        lambda: [_adapted(L.Discretization(num_bins=4), np.arange(-9, 9) / 5), L.Embedding(5, 3)],
    ),
    "TextVectorization": (
        (1,),
        "string",
        lambda: [
            _adapted(L.TextVectorization(output_sequence_length=5), _SENTENCES),
            L.Embedding(10, 3, mask_zero=True),
        ],
    ),
    "TextTfIdf": (
        (1,),
        "string",
        lambda: [_adapted(L.TextVectorization(ngrams=2, output_mode="tf_idf"), _SENTENCES)],
    ),
}
