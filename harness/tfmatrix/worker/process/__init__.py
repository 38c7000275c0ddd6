"""The processes inside an environment: the fork server, its children, and whose fault an end is."""
