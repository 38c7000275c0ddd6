"""What the jobs that import TensorFlow share."""
