"""The jobs of `migrate`: one describes a model on its own Keras, and one builds it on Keras 3."""
