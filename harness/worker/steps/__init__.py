"""One module a step. Each function takes a `Job`, and returns only if the outcome is `ok`."""
