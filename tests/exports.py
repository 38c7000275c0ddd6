"""Models as people ship them. Each function runs inside an environment, as a case's export."""

import functools
import os
import shutil
import struct
import tempfile

import numpy as np
import tensorflow as tf


def save(model, path, **functions):
    """Each keyword is a signature: a function, then its specs."""
    signatures = {}
    for name, (function, *specs) in functions.items():
        setattr(model, name, tf.function(function, input_signature=specs))
        signatures[name] = getattr(model, name).get_concrete_function()
    tf.saved_model.save(model, path, signatures=signatures)


def dense(path, weight=3.0):
    model = tf.Module()
    model.w = tf.Variable([2.0, weight])
    spec = tf.TensorSpec([None, 2], name="x")
    save(model, path, serving_default=(lambda x: {"y": x * model.w}, spec))


def awkward(path):
    """A signature for each thing that makes guessed inputs fail."""
    words = os.path.join(tempfile.mkdtemp(), "words.txt")
    with open(words, "w") as file:
        file.write("aardvark\nbison\ncapybara\ndingo\n")
    index, model = tf.lookup.TextFileIndex, tf.Module()
    columns = tf.string, index.WHOLE_LINE, tf.int64, index.LINE_NUMBER
    model.table = tf.lookup.StaticHashTable(tf.lookup.TextFileInitializer(words, *columns), -1)
    model.rows = tf.Variable(np.arange(100, dtype="float32").reshape(50, 2))
    features = {
        "size": tf.io.FixedLenFeature([2], tf.float32),
        "tags": tf.io.VarLenFeature(tf.int64),
    }

    def examples(serialized):
        parsed = tf.io.parse_example(serialized, features)
        return {"y": parsed["size"] * 2, "tags": tf.sparse.to_dense(parsed["tags"])}

    text = tf.TensorSpec([None], tf.string)
    save(
        model,
        path,
        ids=(lambda ids: tf.gather(model.rows, ids), tf.TensorSpec([None, None], tf.int32)),
        # A word that is not in the vocabulary gives -1, which the gather refuses.
        words=(lambda text: tf.gather(model.rows, model.table.lookup(text)), text),
        examples=(examples, text),
        ragged=(lambda rows: tf.reduce_sum(rows, 1), tf.RaggedTensorSpec([None, None])),
        sparse=(lambda sp: tf.sparse.to_dense(sp), tf.SparseTensorSpec([None, 5])),
        a_train=(lambda x: model.rows.assign_add(tf.fill([50, 2], x)), tf.TensorSpec([])),
        any_rank=(lambda x: tf.ensure_shape(x, []) * 2, tf.TensorSpec(None)),
        constant=(lambda x: x * 0 + 1, tf.TensorSpec([2])),
        picky=(lambda x: tf.strings.to_number(x), text),
        exacting=(lambda x: tf.io.parse_tensor(x[0], tf.float32), text),
    )


def warmed(path):
    """Only numbers in strings will do, as its warm-up request shows."""
    spec = tf.TensorSpec([None], tf.string, name="x")
    save(tf.Module(), path, serving_default=(lambda x: tf.strings.to_number(x), spec))

    def field(number, content):
        return struct.pack("BB", number << 3 | 2, len(content)) + content

    entry = field(1, b"x") + field(2, tf.make_tensor_proto(["1.5", "2"]).SerializeToString())
    request = field(1, field(3, b"serving_default")) + field(2, entry)
    os.mkdir(os.path.join(path, "assets.extra"))
    with tf.io.TFRecordWriter(path + "/assets.extra/tf_serving_warmup_requests") as writer:
        writer.write(field(6, field(1, request)))


def unsigned(path):
    model = tf.Module()
    model.w = tf.Variable(1.0)
    tf.saved_model.save(model, path)


def two_tag_sets(path):
    v1 = tf.compat.v1
    with v1.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(tf.float32, [None])
        weight = v1.get_variable("w", initializer=2.0, use_resource=True)
        signature = v1.saved_model.predict_signature_def({"x": x}, {"y": x * weight})
        session.run(v1.global_variables_initializer())
        builder = v1.saved_model.Builder(path)
        builder.add_meta_graph_and_variables(session, ["serve"], {"predict": signature})
        builder.add_meta_graph(["eval", "cpu"], {"score": signature})
        builder.save(as_text=True)


def estimator(path):
    columns = [
        tf.feature_column.numeric_column("age", shape=[2]),
        tf.feature_column.categorical_column_with_vocabulary_list("pet", ["cat", "dog"]),
    ]
    model = tf.estimator.LinearClassifier(columns, optimizer="Ftrl")
    rows = {"age": [[1.0, 2.0], [5.0, 0.0]], "pet": ["cat", "dog"]}
    model.train(lambda: tf.data.Dataset.from_tensors((rows, [0, 1])).repeat(5))
    receiver = tf.estimator.export.build_parsing_serving_input_receiver_fn(
        tf.feature_column.make_parse_example_spec(columns)
    )
    shutil.move(model.export_saved_model(tempfile.mkdtemp(), receiver).decode(), path)


def sorts(path):
    """With an op that came after 2.8, where inference needs it."""
    spec = tf.TensorSpec([2, 8], name="x")
    save(tf.Module(), path, serving_default=(lambda x: tf.math.approx_max_k(x, 2)[0], spec))


def text_ops(path):
    import tensorflow_text as text

    spec = tf.TensorSpec([None], tf.string, name="x")
    save(tf.Module(), path, serving_default=(lambda x: text.case_fold_utf8(x), spec))


def distilbert(path, weights):
    from transformers import TFDistilBertForSequenceClassification

    TFDistilBertForSequenceClassification.from_pretrained(weights).save(path)


def mobilenet(path, calibrated):
    """Untrained, its activations die out. Batch statistics from noise keep them alive."""
    import keras

    keras.utils.set_random_seed(0)
    model = keras.applications.MobileNetV2(weights=None)
    if calibrated:
        for layer in model.layers:
            if hasattr(layer, "momentum"):
                layer.momentum = 0.0
        model(keras.random.uniform([4, 224, 224, 3], -1, 1), training=True)
    model.export(path)


def from_jax(path):
    import jax.numpy as jnp
    from jax.experimental import jax2tf

    converted = jax2tf.convert(lambda x: jnp.tanh(x) * 2, with_gradient=False)
    save(tf.Module(), path, serving_default=(converted, tf.TensorSpec([4], name="x")))


def gigabyte(path, frozen):
    values = np.arange(2**28, dtype="float32").reshape(2**12, 2**16)
    spec = tf.TensorSpec([None], tf.int32, name="ids")
    if frozen:
        v1 = tf.compat.v1
        with v1.Graph().as_default(), v1.Session() as session:
            ids = v1.placeholder(tf.int32, [None])
            rows = tf.gather(tf.constant(values), ids)[:, 0]
            v1.saved_model.simple_save(session, path, {"ids": ids}, {"y": rows})
    else:
        model = tf.Module()
        model.table = tf.Variable(values)
        save(model, path, serving_default=(lambda ids: tf.gather(model.table, ids)[:, 0], spec))


def resized(path, kind):
    """A bilinear resize under XLA, whose answer really differs between 2.15.1 and 2.22.0."""
    model = tf.Module()
    model.w = tf.Variable(np.random.RandomState(0).randn(144, 5).astype("float32"))

    @tf.function(jit_compile=True)
    def scores(image):
        return tf.reshape(tf.image.resize(image, [12, 12]), [-1, 144]) @ model.w

    def serve(image):
        y = scores(image)
        return {
            "plain": lambda: {"y": y},
            "masked": lambda: {"y": y + tf.constant([0, 0, 0, 0, -1e9])},
            "priced": lambda: {"y": tf.concat([y[:, :1] + 7e5, tf.sigmoid(y[:, 1:])], 1)},
            "sampled": lambda: {"y": y, "pick": y + tf.random.normal([5])},
            "summed": lambda: {"y": y, "sum": tf.reduce_sum(image)},
        }[kind]()

    save(model, path, serving_default=(serve, tf.TensorSpec([None, 4, 4, 1], name="image")))


def explorer(path):
    """Two runs usually agree, though `action` is random."""
    model = tf.Module()
    model.w = tf.Variable(np.random.RandomState(0).randn(4, 9).astype("float32"))

    def serve(x):
        best = tf.argmax(x @ model.w, 1)
        explores = tf.random.uniform(tf.shape(best)) < 0.1
        return {"value": x @ model.w, "action": tf.where(explores, 8 - best, best)}

    save(model, path, serving_default=(serve, tf.TensorSpec([None, 4], name="x")))


def ranker(path, broken):
    """Ranks pairs of items that nearly tie. The resize reorders a pair, or else much more."""
    model = tf.Module()
    items = np.random.RandomState(0).randn(4, 144).astype("float32")
    model.items = tf.Variable(np.repeat(items[:, :16], 2, 0))
    noise = np.random.RandomState(1).randn(144, 8).astype("float32") * (1 if broken else 1e-6)
    resize = tf.function(lambda x: tf.image.resize(x, [12, 12]), jit_compile=True)

    def serve(image):
        scores = tf.matmul(tf.reshape(image, [-1, 16]), model.items, transpose_b=True)
        scores += tf.reshape(resize(image), [-1, 144]) @ noise
        return {"ids": tf.math.top_k(scores, 3).indices}

    save(model, path, serving_default=(serve, tf.TensorSpec([None, 4, 4, 1], name="image")))


def healthy(path, kind):
    """Networks of the usual kinds, whose answers differ between releases only by rounding."""
    tf.keras.utils.set_random_seed(1)
    layers, shape = tf.keras.layers, {"convolutional": [24, 24, 3], "spectrum": [2048]}
    if kind == "half":
        tf.keras.mixed_precision.set_global_policy("mixed_float16")
    y = x = tf.keras.Input(shape.get(kind, [12, 16]), name="x")
    if kind == "convolutional":
        for filters in (16, 32, 64):
            y = layers.BatchNormalization()(layers.Conv2D(filters, 3, 2, activation="swish")(y))
    elif kind == "attention":
        for _ in range(3):
            attended = layers.MultiHeadAttention(4, 8)(y, y, use_causal_mask=True)
            y = layers.LayerNormalization()(y + layers.Dense(16, "gelu")(attended))
    elif kind == "recurrent":
        y = layers.GRU(32)(layers.LSTM(32, return_sequences=True)(y))
    elif kind == "spectrum":
        y = tf.abs(tf.signal.stft(y * 1000, 256, 128)) ** 2
    else:
        y = layers.LayerNormalization()(layers.Dense(64, "gelu")(layers.Dense(64, "gelu")(y)))
    logits = layers.Dense(10)(layers.Flatten()(y))
    model = tf.Module()
    model.net = tf.keras.Model(x, [y, logits])

    def serve(x):
        features, logits = (tf.cast(value, tf.float32) for value in model.net(x))
        return {"features": features, "p": tf.nn.softmax(logits), "best": tf.argmax(logits, 1)}

    save(model, path, serving_default=(serve, tf.TensorSpec([8, *x.shape[1:]], name="x")))


def two_heads(path):
    x = tf.keras.Input([3], name="x")
    heads = [tf.keras.layers.Dense(2, name=name)(x) for name in ("price", "kind")]
    tf.keras.Model(x, heads).save(path)


def misnamed(path):
    """Models whose names do not give their kinds."""
    os.mkdir(path)
    tf.keras.utils.set_random_seed(0)
    model = tf.keras.Sequential([tf.keras.Input([3], name="x"), tf.keras.layers.Dense(2)])
    model.save(path + "/classifier.model", save_format="h5")
    shutil.copy(path + "/classifier.model", path + "/hdf5.keras")
    with open(path + "/lite.bin", "wb") as file:
        file.write(tf.lite.TFLiteConverter.from_keras_model(model).convert())
    with tf.Graph().as_default() as graph:
        tf.multiply(tf.compat.v1.placeholder(tf.float32, [None, 2], "x"), 3, name="y")
    tf.io.write_graph(graph, path, "graph", as_text=False)


def every_format(path):
    """A folder with a model of each kind that is not a plain SavedModel."""
    keras, v1 = tf.keras, tf.compat.v1
    os.mkdir(path)
    keras.utils.set_random_seed(0)
    ids, size = keras.Input([4], name="ids"), keras.Input([1], name="size")
    words = keras.layers.Flatten()(keras.layers.Embedding(50, 3)(ids))
    both = keras.layers.Concatenate()([words, size])
    heads = {"z": keras.layers.Dense(2, name="a")(both), "b": keras.layers.Dense(1, name="y")(both)}
    keras.Model({"ids": ids, "size": size}, heads).save(path + "/two_heads.h5")
    plain = keras.Sequential([keras.Input([3], name="x"), keras.layers.Dense(2, name="y")])
    plain.save(path + "/plain.keras")
    plain.save(path + "/mlflow/data/model")
    with open(path + "/mlflow/MLmodel", "w") as file:
        file.write("flavors: {tensorflow: {data: data, model_type: keras}}\n")
    with open(path + "/plain.tflite", "wb") as file:
        file.write(tf.lite.TFLiteConverter.from_keras_model(plain).convert())
    keras.Sequential([keras.Input([5, 2]), keras.layers.LSTM(3)]).save(path + "/lstm.h5")

    model = tf.Module()
    model.w = tf.Variable(2.0)
    model.__call__ = tf.function(lambda x, training: {"y": x * model.w + float(training)})
    for training in (True, False):
        model.__call__.get_concrete_function(tf.TensorSpec([None, 2]), training=training)
    tf.saved_model.save(model, path + "/functions")

    with v1.Graph().as_default(), v1.Session() as session:
        x, labels = (v1.placeholder(tf.float32, [None, 2], name) for name in ("x", "labels"))
        weights = v1.get_variable("w", initializer=[[1.0, 2.0], [3.0, 4.0]])
        prediction = tf.tanh(x @ weights, name="prediction")
        loss = tf.reduce_mean(tf.square(prediction - labels), name="loss")
        v1.train.AdamOptimizer().minimize(loss)
        session.run(v1.global_variables_initializer())
        v1.train.Saver().save(session, path + "/trained/model.ckpt", global_step=7)
        freeze = v1.graph_util.convert_variables_to_constants
        frozen = freeze(session, session.graph_def, ["prediction"])
        tf.io.write_graph(frozen, path, "frozen.pb", as_text=False)


def bare_checkpoint(path):
    tf.train.Checkpoint(w=tf.Variable(1.0)).save(path + "/ckpt")


def with_code(path, layers):
    """A custom layer, whose source is `layers`, and a Lambda."""
    os.mkdir(path)
    keras, scope = tf.keras, {}
    exec(layers, scope)
    keras.Sequential([keras.Input([2]), scope["Triple"]()]).save(path + "/custom.h5")
    keras.Sequential([keras.Input([2]), keras.layers.Lambda(lambda x: x * 2)]).save(
        path + "/lambda.keras"
    )


def decoders(path):
    def each(decode):
        return lambda files: tf.map_fn(
            lambda one: tf.reduce_mean(tf.cast(decode(one), tf.float32)[:40]),
            files,
            fn_output_signature=tf.float32,
        )

    files = tf.TensorSpec([None], tf.string)
    jpeg = each(lambda one: tf.where(tf.io.is_jpeg(one), tf.io.decode_jpeg(one, 3), 0))
    wav = each(lambda one: tf.audio.decode_wav(one).audio)
    save(
        tf.Module(), path, jpeg=(jpeg, files), png=(each(tf.io.decode_png), files), wav=(wav, files)
    )


def takes_data(path):
    """A signature for each way in which rows can be fed. Each gives its rows back."""
    features = {
        "size": tf.io.FixedLenFeature([2], tf.float32),
        "city": tf.io.FixedLenFeature([], tf.string),
    }
    text, pairs = tf.TensorSpec([None], tf.string), tf.TensorSpec([None, 2])
    save(
        tf.Module(),
        path,
        named=(lambda size, city: {"size": size * 1, "town": city + ""}, pairs, text),
        examples=(lambda records: tf.io.parse_example(records, features), text),
        matrix=(lambda table: {"rows": table * 1}, tf.TensorSpec([None, 3])),
        pixels=(lambda image: {"mean": tf.reduce_mean(image, [1, 2])}, tf.TensorSpec([2, 4, 4, 3])),
    )


def data_files(path):
    """Three rows for `takes_data`, in the formats that need TensorFlow to write."""
    os.makedirs(path + "/images/cats")
    for name, compression in (("rows.tfrecord", ""), ("rows.gz", "GZIP"), ("rows-0-of-1", "ZLIB")):
        with tf.io.TFRecordWriter(f"{path}/{name}", compression) as writer:
            for i, city in enumerate(("Oslo", "Köln", "a,b")):
                features = tf.train.Example().features
                features.feature["size"].float_list.value[:] = [i, 0.5]
                features.feature["city"].bytes_list.value[:] = [city.encode()]
                features.feature["label"].int64_list.value[:] = [1]
                writer.write(tf.train.Example(features=features).SerializeToString())
    for i in range(3):
        pixels = np.full([5 + i, 9, 3], [10 * i, 100, 200], "uint8")
        tf.io.write_file(f"{path}/images/cats/{i}.PNG", tf.io.encode_png(pixels))


def tensor_default(path):
    model = tf.Module()
    model.shift = tf.function(lambda x, by=tf.constant(2.0): {"y": x + by})  # noqa: B008
    tf.saved_model.save(
        model, path, model.shift.get_concrete_function(tf.TensorSpec([2], name="x"))
    )


def to_convert(path):
    """The two outputs and the two inputs of `named.h5` are not in the order of their names."""
    keras, layers = tf.keras, tf.keras.layers
    keras.utils.set_random_seed(0)
    os.makedirs(path)
    price, area = keras.Input([3], name="price"), keras.Input([3], name="area")
    hidden = layers.Dense(4)(layers.Concatenate()([price, area]))
    heads = [layers.Dense(1, name=name)(hidden) for name in "zy"]
    keras.Model([price, area], heads).save(os.path.join(path, "named.h5"))
    random = np.random.default_rng(0)
    rows = {name: random.uniform(size=(64, 3)).astype("float32") for name in ("price", "area")}
    np.savez(os.path.join(path, "named.npz"), **rows)
    np.save(os.path.join(path, "images.npy"), random.uniform(size=(64, 8, 8, 3)).astype("float32"))

    steps = keras.Input([5, 8])
    attended = layers.LayerNormalization()(steps + layers.MultiHeadAttention(2, 4)(steps, steps))
    image = [keras.Input([8, 8, 3]), layers.Conv2D(16, 3, activation="relu"), layers.Flatten()]
    models = {
        "conv": keras.Sequential([*image, layers.Dense(32, "relu"), layers.Dense(4)]),
        "lstm": keras.Sequential([keras.Input([6, 3]), layers.LSTM(5), layers.Dense(2)]),
        "attention": keras.Model(steps, layers.Dense(3)(attended)),
    }
    for name, model in models.items():
        spec = tf.TensorSpec(model.input.shape, name="x")
        called = functools.partial(lambda model, x: {"y": model(x)}, model)
        root = tf.Module()
        root.weights_ = model.weights
        save(root, os.path.join(path, name), serving_default=(called, spec))
    converter = tf.lite.TFLiteConverter.from_saved_model(os.path.join(path, "conv"))
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    with open(os.path.join(path, "dynamic.tflite"), "wb") as file:
        file.write(converter.convert())


def buckets(path):
    """Each signature but the first has its own way of being changed by a converter."""
    narrow, wide = (tf.TensorSpec([None], dtype, "id") for dtype in (tf.int32, tf.int64))
    save(
        tf.Module(),
        path,
        serving_default=(lambda id: {"next": id + 3}, narrow),
        echoed=(lambda id: {"id": id, "next": id + 3}, narrow),  # tf2onnx's command raises
        divided=(lambda id: {"bucket": (id - 50) // 7}, narrow),
        days=(lambda id: {"day": tf.abs(id) // 7}, wide),
        listed=(lambda id: {"next": id + 3, "classes": tf.constant([4, 5])}, narrow),
    )


def edges(path):
    """Each signature but the first fails one conversion, on inputs that no branch asks for."""
    rows, image = tf.TensorSpec([None, 4], name="x"), tf.TensorSpec([1, None, None, 1], name="x")
    ids, scores = tf.TensorSpec([4], tf.int64, "ids"), tf.TensorSpec([40], name="scores")
    boxes = np.arange(40, dtype="float32")[:, None] + np.float32([0, 0, 1, 1])
    save(
        tf.Module(),
        path,
        serving_default=(lambda x: {"y": tf.argmax(tf.where(x > 0, x, x / 2), 1)}, rows),
        guarded=(lambda x: {"y": tf.where(tf.equal(x, 0), 0.0, tf.sin(x) / x)}, rows),
        missing=(lambda x: {"y": tf.where(tf.abs(x) < 5, x, 0.0)}, rows),
        handed_on=(lambda ids: {"y": tf.reverse(ids, [0]) + 1}, ids),
        suppressed=(
            lambda scores: {"y": tf.image.non_max_suppression(boxes, scores, 3, 0.5, 0.3)},
            scores,
        ),
        resized=(lambda x: {"y": tf.image.resize(x, [112, 112], "nearest")}, image),
    )
