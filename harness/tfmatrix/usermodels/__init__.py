"""Find the inputs and the baseline with which a user's own model is measured."""
