"""The worker's half of each step, in a package for each subject in whose environment it runs.

A job is a function that takes a `Job`. It returns only if its outcome is `ok`, and it may return a
`Message` with what it found.
"""
