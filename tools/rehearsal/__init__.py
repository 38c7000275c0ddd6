"""Play the nightly workflow on this machine. `nox -s rehearse` runs this."""
