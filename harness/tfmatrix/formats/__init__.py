"""Read model files on the host, without TensorFlow."""
