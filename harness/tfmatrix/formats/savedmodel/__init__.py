"""Reading, and rewriting, a SavedModel on the host, without TensorFlow."""
