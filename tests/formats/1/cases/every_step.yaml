format: 1
title: Every step, and an answer that is wrong on purpose
links: [https://example.org/report]
model: model.py:export
files: [notes.txt]
sweep: {unit: [1.0]}
tags: [serve]
signature: serving_default
tolerance: 1e-5
calls:
  - inputs: {x: {values: [1, 2], shape: [2]}}
    outputs: {y: [3, 6]}
    gradients: {x: [3, 3]}
  - inputs: {x: {generate: uniform, shape: [2], low: 0, high: 1, seed: 1}}
rows:
  right: {params: {factor: 3}}
  wrong: {params: {factor: 4}, tolerance: 1e-3, tf: 2.11.., signature: serving_default}
steps:
  - load
  - session
  - gradient
  - resave
  - {step: jit_compile, from: resave}
  - {step: iree, readers: 2.15}
  - {step: custom, function: model.py:check}
iree: {toolchain: mine, target: llvm-cpu, import_type: savedmodel_v1, route: importer}
repeats: 1
timeout: 90s
memory: 2GB
expect:
  - step: [load, session, gradient, resave, jit_compile, iree]
    tf: 2.11..
    writer: 2.15
    device: [cpu, quiet]
    variant: {row: wrong}
    outcome: mismatch
    phase: compare
    message: [got 8.0, got 4.0]
    reason: The factor is 4.
fix: {step: load, branches: {2.15: "https://example.org/pull/1"}}
