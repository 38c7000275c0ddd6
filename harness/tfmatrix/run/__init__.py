"""Planning, scheduling, supervision and the step cache."""
