title: Run a model that torch-xla 2.1 exported
links: [https://github.com/pytorch/xla/pull/5738]
model: models.py:from_torch
written_by:
  tf: 2.14.0
  python: 3.10
  packages: [torch==2.1.0, torch-xla==2.1.0]
  as_of: 2023-10-31
steps: [load]
requires: {variables: {PJRT_DEVICE: CPU}}
