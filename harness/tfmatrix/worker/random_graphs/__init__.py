"""The random graphs of `hunt`, and their right answers. Nothing here uses TensorFlow."""
