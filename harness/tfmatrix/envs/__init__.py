"""Releases, locks, and the back ends that turn them into running workers."""
