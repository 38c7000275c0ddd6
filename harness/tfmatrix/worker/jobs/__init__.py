"""The jobs that serve every runtime, and those of single commands.

A job is a function that takes a `Job`. It returns only if its outcome is `ok`, and it may return a
`Message` with what it found.
"""
