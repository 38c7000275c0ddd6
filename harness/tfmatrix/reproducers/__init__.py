"""Write the folder that reproduces a failure for an upstream bug report."""
