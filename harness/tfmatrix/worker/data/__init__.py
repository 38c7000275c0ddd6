"""Tensors and calls: how they are made from what a user wrote, and how they are stored."""
