"""IREE: the routes by which a model is imported, its compiler, and its runtime."""
