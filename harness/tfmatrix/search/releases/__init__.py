"""Find the releases at which a step's outcome changes."""
