"""Read a TensorFlow graph without running it."""
