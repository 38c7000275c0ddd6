"""The jobs that run in a TensorFlow environment."""
