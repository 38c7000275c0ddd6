"""Compare outputs with a reference. This needs numpy, and no runtime."""
