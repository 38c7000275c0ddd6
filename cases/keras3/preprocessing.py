import numpy as np
from common import exported, layers, stack


@exported
def normalization():
    layer = layers.Normalization()
    layer.adapt(np.arange(24.0).reshape(6, 4) ** 1.5)
    return stack([4], layer)


@exported
def discretization():
    return stack([4], layers.Discretization([-0.5, 0.0, 0.5]))


@exported
def text():
    layer = layers.TextVectorization(output_sequence_length=4)
    layer.adapt(["the cat sat", "The dog, the end"])
    return stack([1], layer, dtype="string")


@exported
def string_lookup():
    return stack([1], layers.StringLookup(vocabulary=["cat", "the dog"]), dtype="string")


@exported
def hashing():
    return stack([1], layers.Hashing(97), dtype="string")


@exported
def integer_lookup():
    return stack([6], layers.IntegerLookup(vocabulary=[3, 8, 1]), dtype="int32")


@exported
def category_encoding():
    return stack([6], layers.CategoryEncoding(9, output_mode="count"), dtype="int32")


@exported
def resizing():
    return stack([3, 3, 1], layers.Rescaling(2.0, -1.0), layers.Resizing(5, 4))


@exported
def augmentation():
    random = [layers.RandomFlip(), layers.RandomRotation(0.2), layers.RandomContrast(0.2)]
    return stack([3, 3, 1], *random, layers.CenterCrop(2, 2))
