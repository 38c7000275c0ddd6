"""The `docker` back end."""
