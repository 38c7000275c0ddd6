"""The founding cases at full size. Each runs in an environment of its own."""

import numpy as np
import tensorflow as tf
from saving import save


def text_encoder(path):
    """Stable Diffusion's CLIP text encoder, with random weights: 475 MB."""
    from keras_cv.models.stable_diffusion.text_encoder import TextEncoder

    tf.keras.utils.set_random_seed(0)
    encoder = TextEncoder(77, download_weights=False)
    positions, empty_prompt = tf.constant([list(range(77))]), tf.zeros([1, 77], tf.int32)

    def encode(tokens):
        context = tf.squeeze(encoder([tokens, positions]))
        if tf.rank(context) == 2:
            context = tf.repeat(tf.expand_dims(context, 0), 3, axis=0)
        return context

    @tf.function(input_signature=[tf.TensorSpec([None, 77], tf.int32, name="tokens")])
    def serve(tokens):
        return {"context": encode(tokens), "unconditional_context": encode(empty_prompt)}

    tf.saved_model.save(encoder, path, signatures=serve.get_concrete_function())
    return serve


def t5(path, weights=None):
    from transformers import T5Config, TFT5ForConditionalGeneration

    tf.keras.utils.set_random_seed(0)
    module = tf.Module()
    if weights:
        module.t5 = TFT5ForConditionalGeneration.from_pretrained(weights)
    else:
        sizes = {"vocab_size": 64, "d_model": 16, "d_kv": 8, "d_ff": 32, "num_heads": 2}
        config = T5Config(
            num_layers=1, decoder_start_token_id=0, tie_word_embeddings=False, **sizes
        )
        module.t5 = TFT5ForConditionalGeneration(config)
        module.t5(module.t5.dummy_inputs)

    @tf.function(input_signature=[tf.TensorSpec([1, 8], tf.int32, name="ids")])
    def forward(ids):
        return {"tokens": module.t5.generate(ids, attention_mask=tf.ones_like(ids), max_length=8)}

    module.forward = forward
    tf.saved_model.save(module, path, signatures=forward.get_concrete_function())
    return forward


def from_jax(path):
    import jax.numpy as jnp
    from jax.experimental import jax2tf

    save(path, jax2tf.convert(lambda x: jnp.tanh(x) * 2, with_gradient=False), x=[4])
    return lambda x: np.tanh(x.numpy()) * 2


def from_torch(path):
    import torch
    from torch_xla.tf_saved_model_integration import save_torch_module_as_tf_saved_model

    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(3, 4), torch.nn.ReLU(), torch.nn.Linear(4, 2))
    save_torch_module_as_tf_saved_model(model.eval(), (torch.ones(2, 3),), path)
    return lambda args_0: model(torch.tensor(args_0.numpy())).detach().numpy()
