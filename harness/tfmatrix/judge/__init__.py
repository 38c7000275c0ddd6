"""Settle what a check claims about each model, from stored measurements. All of it is pure."""
