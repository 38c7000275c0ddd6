"""One model of each family in `keras.applications`, with calibrated random weights."""

import os

import numpy as np
import tensorflow as tf
import truth
from generating import disturb, write

#: The smallest of each family, with the side of its images.
FAMILIES = {
    "ConvNeXtTiny": 32,
    "DenseNet121": 32,
    "EfficientNetB0": 64,
    "EfficientNetV2B0": 64,
    "InceptionResNetV2": 75,
    "InceptionV3": 75,
    "MobileNet": 64,
    "MobileNetV2": 64,
    "MobileNetV3Small": 64,
    "NASNetMobile": 64,
    "RegNetX002": 64,
    "RegNetY002": 64,
    "ResNet50": 64,
    "ResNet50V2": 64,
    "ResNetRS50": 64,
    "VGG16": 32,
    "Xception": 71,
}


def make(root, name):
    tf.keras.backend.clear_session()
    tf.keras.utils.set_random_seed(0)
    shape = FAMILIES[name], FAMILIES[name], 3
    options = {"weights": None, "input_shape": shape, "classes": 10, "classifier_activation": None}
    model = getattr(tf.keras.applications, name)(**options)
    images = np.random.uniform(0, 255, (32, *shape)).astype("float32")
    disturb(model, images)
    # Keras 2 finds ConvNeXt's own layers again only as the traces in a SavedModel.
    file = name + ("" if name.startswith("ConvNeXt") else ".h5")
    write(model, os.path.join(root, file), [images[:4]])
    return file


def answer(path, root, **_):
    os.makedirs(root, exist_ok=True)
    truth.reply(path, [make(root, name) for name in FAMILIES])
