"""Save DistilBERT for SST-2 as its users do. As a script, load it and call it on some rows."""

import shutil
import sys

import numpy as np
import tensorflow as tf


def export(path, to):
    from transformers import TFDistilBertForSequenceClassification as Model

    Model.from_pretrained("sst2").save_pretrained("saved", saved_model=True)
    shutil.move("saved/saved_model/1", path)
    # With Keras's metadata, `check` would also try the Keras loader and a remedy for it.
    shutil.copytree(path, to, ignore=shutil.ignore_patterns("keras_metadata.pb"))


if __name__ == "__main__":
    model, rows = tf.saved_model.load(sys.argv[1]), np.load(sys.argv[2])
    model.signatures["serving_default"](**{key: tf.constant(rows[key]) for key in rows})
