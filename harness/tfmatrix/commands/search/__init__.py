"""The jobs of `backports` and `bisect`: find the releases at which a step's outcome changes."""
