"""Searches: along releases, through the subgraphs of a model, and among random graphs."""
