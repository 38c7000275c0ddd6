"""The host's half of each runtime. CONTRIBUTING.md shows how to add one."""
