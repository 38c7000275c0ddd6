"""Read evaluation data as people save it, and split it into the calls that workers make."""
