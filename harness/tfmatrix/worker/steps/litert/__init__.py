"""The jobs that run in LiteRT's environment, and what TensorFlow's own interpreter shares."""
