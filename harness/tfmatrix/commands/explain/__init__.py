"""The job of `explain`: cut a failing model down to the ops at fault."""
