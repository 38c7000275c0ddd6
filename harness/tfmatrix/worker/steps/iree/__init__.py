"""The jobs that run in an IREE toolchain's environment, and what they share with the host."""
