title: Run a model that jax2tf exported on 2.22
model: models.py:from_jax
written_by: {tf: 2.22.0, packages: jax}
steps: [load]
