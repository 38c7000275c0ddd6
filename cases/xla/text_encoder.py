import numpy as np
import tensorflow as tf

LENGTH, VOCABULARY, WIDTH, COPIES = 77, 50, 4, 3


def export(path, squeeze=True):
    """A CLIP text encoder cut down to its two embedding tables."""
    random = np.random.RandomState(0)
    model = tf.Module()
    model.tokens = tf.Variable(random.normal(size=[VOCABULARY, WIDTH]).astype("float32"))
    model.positions = tf.Variable(random.normal(size=[LENGTH, WIDTH]).astype("float32"))
    position_ids = tf.constant([list(range(LENGTH))])
    empty_prompt = tf.zeros([1, LENGTH], tf.int32)

    def encode(tokens):
        context = tf.gather(model.tokens, tokens) + tf.gather(model.positions, position_ids)
        if squeeze:
            context = tf.squeeze(context)
            # With an unknown batch size this `if` becomes a cond whose branches differ in rank.
            if tf.rank(context) == 2:
                context = tf.repeat(tf.expand_dims(context, 0), COPIES, axis=0)
        return context

    @tf.function(input_signature=[tf.TensorSpec([None, LENGTH], tf.int32, name="tokens")])
    def serve(tokens):
        return {"context": encode(tokens), "unconditional_context": encode(empty_prompt)}

    tf.saved_model.save(model, path, signatures=serve.get_concrete_function())
    return serve
