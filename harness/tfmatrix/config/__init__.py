"""Read YAML into frozen data. Every complaint names its file and line."""
