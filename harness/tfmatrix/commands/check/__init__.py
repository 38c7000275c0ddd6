"""`check`: the user's own models, through the same planner, steps and results as cases."""
