"""Reduce a failing model to the smallest subgraph that fails in the same way."""
