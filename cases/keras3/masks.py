import keras
from common import compiled, exported, layers, stack


def _after_ids(*parts):
    return stack([6], layers.Embedding(9, 4, mask_zero=True), *parts, dtype="int32")


def _functional(after):
    ids = keras.Input([6], dtype="int32", name="x")
    return keras.Model(ids, after(layers.Embedding(9, 4, mask_zero=True)(ids)))


@exported
def one_lstm():
    return _after_ids(layers.LSTM(3))


@exported
def stacked_lstms():
    return _after_ids(layers.LSTM(4, return_sequences=True), layers.LSTM(3))


@exported
def stacked_lstms_functional():
    return _functional(lambda x: layers.LSTM(3)(layers.LSTM(4, return_sequences=True)(x)))


@exported
def pooled_gru():
    both_ways = layers.Bidirectional(layers.GRU(3, return_sequences=True))
    return _after_ids(both_ways, layers.GlobalAveragePooling1D())


@exported
def pooled_embedding():
    return _after_ids(layers.Dense(3), layers.GlobalAveragePooling1D())


@exported
def self_attention():
    def attend(x):
        return layers.GlobalAveragePooling1D()(layers.MultiHeadAttention(2, 3)(x, x))

    return _functional(attend)


@exported
def time_distributed():
    return _after_ids(layers.TimeDistributed(layers.Dense(3)), layers.GlobalAveragePooling1D())


@exported
def masking_layer():
    recurrent = [layers.SimpleRNN(3, return_sequences=True), layers.SimpleRNN(2)]
    return stack([6], layers.Reshape([6, 1]), layers.Masking(), *recurrent)


@exported
def loss_after_lstm():
    model = _after_ids(layers.LSTM(4, return_sequences=True), layers.Dense(3, "softmax"))
    return compiled(model, "sparse_categorical_crossentropy")


@exported
def loss_after_embedding():
    return compiled(_after_ids(layers.Dense(3, "softmax")), "sparse_categorical_crossentropy")
