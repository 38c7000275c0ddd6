"""The host's half of each step: which jobs to run, where, and on what. The worker runs them."""
