"""YAML in, frozen data out. Every complaint names its file and line."""
