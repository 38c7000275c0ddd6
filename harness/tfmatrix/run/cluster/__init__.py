"""Run a plan on a Dask cluster. Dask does the queueing, the transport and the recovery."""
