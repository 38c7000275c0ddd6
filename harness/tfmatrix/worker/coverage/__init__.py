"""Measure what a signature's calls reach, and search for inputs that reach the rest.

Nothing here needs TensorFlow. `steps/tensorflow/explore.py` supplies the running model.
"""
