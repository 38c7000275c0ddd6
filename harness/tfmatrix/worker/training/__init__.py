"""The step `train`: take three steps on fixed batches, and compare what they do to a model."""
