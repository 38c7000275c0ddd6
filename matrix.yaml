# This project's settings, and the built-in defaults that any other matrix.yaml is laid over.
# docs/settings.md describes every key.
format: 1

default_profile: quick
profiles:
  quick:
    tf: [2.8.0rc0, 2.8.0rc1, 2.10.0, 2.15, latest, nightly]
    cases: [cases/basics, cases/signatures, cases/xla, cases/names, cases/iree]
  table: &table
    tf: [2.4.., nightly]
    cases: &table-cases
      - cases/basics
      - cases/signatures
      - cases/xla
      - cases/names
      - cases/iree
      - cases/keras
      - cases/structured
      - cases/reports
      - cases/backports
      - cases/shipped
      - cases/hunted
      - results/archive
    # TensorFlow turns oneDNN on by the processor, which differs from one hosted runner to the next.
    devices: [cpu-no-onednn]
    backend: docker
    ledger: results/backports.json
    include: [oldest, grid, devices]
  nightly:
    <<: *table
    include: [oldest, grid, devices, ops, keras]
  oldest:
    tf: 1.15..2.3
    cases: *table-cases
    devices: [cpu-no-onednn]
  devices:
    tf: [2.5, 2.9, 2.12, 2.15, 2.19, 2.22]
    cases: *table-cases
    devices: [cpu-onednn, cpu-mirrored]
  ops:
    tf: [1.15.., nightly]
    cases: [cases/ops]
    devices: [cpu-no-onednn]
    backend: docker
    include: [ops-onednn]
  ops-onednn:
    tf: [2.15, 2.19, 2.22]
    cases: [cases/ops]
    steps: [load, jit_compile]
    devices: [cpu-onednn]
    backend: docker
  attributes:
    tf: [2.15, 2.22, nightly]
    cases: [cases/attributes]
    devices: [cpu-no-onednn]
    backend: docker
  grid:
    tf: [2.4.., nightly]
    writers: [2.4, 2.8, 2.10, 2.13, 2.16, latest]
    steps: [load, tflite, keras_load, custom]
    devices: [cpu-no-onednn]
    cases:
      - cases/basics
      - cases/keras
      - cases/signatures/input_order.yaml
      - cases/reports/checkpoint_adam.yaml
      - cases/reports/keras_file.yaml
      - cases/reports/keras_h5_file.yaml
      - cases/reports/tflite_quantized_matmul.yaml
      - cases/reports/xla_call_module.yaml
      - cases/shipped/accumulator.yaml
      - cases/shipped/asset.yaml
      - cases/shipped/control_flow.yaml
      - cases/shipped/examples.yaml
      - cases/shipped/generator.yaml
      - cases/shipped/keras.yaml
      - cases/shipped/ragged.yaml
      - cases/shipped/signatures.yaml
      - cases/shipped/sparse.yaml
      - cases/shipped/table.yaml
      - cases/shipped/tokens.yaml
  # 2.16 is the one TensorFlow that takes every release of Keras 3.
  keras:
    <<: &keras {cases: [cases/keras3], devices: [cpu-no-onednn], backend: docker}
    tf: [2.16.2]
    runtime: {keras: [3.0..3.15]}
    include: [keras-grid, keras-latest, keras-latest-grid, keras-late]
  keras-grid:
    <<: *keras
    tf: [2.16.2]
    runtime: {keras: [3.0..], writer_keras: [3.0, 3.8]}
  # Each writer has the Keras of its own time.
  keras-latest:
    <<: *keras
    tf: [latest]
    writers: [2.16, latest]
    runtime: {keras: [3.12..]}
  keras-latest-grid:
    <<: *keras
    tf: [latest]
    runtime: {keras: [3.12..], writer_keras: [3.15, 3.16]}
  # This is what pip installs beside 2.16, although it cannot save weights with that one's numpy.
  keras-late:
    <<: *keras
    tf: [2.16.2]
    cases: [cases/keras3/file_keras.yaml, cases/keras3/file_saved_model.yaml]
    runtime: {keras: [3.16..]}
  converted:
    tf: [2.22.1]
    cases: &converted [cases/converted, cases/ops/sweep.yaml]
    steps: [onnxruntime]
    runtime: {onnxruntime: [1.20.1, 1.26.0, 1.32.0]}
    include: [converted-openvino]
  converted-openvino:
    tf: [2.22.1]
    cases: *converted
    steps: [openvino]
    runtime: {openvino: [2024.6.0, 2025.4.1, 2026.5.1]}
  gpu:
    tf: [2.15, latest, nightly]
    devices: [gpu]
    cases: [cases/basics, cases/signatures, cases/xla, cases/keras]
    backend: docker
  targets:
    tf: [2.12, 2.15, 2.19, 2.22]
    cases: [cases/targets]
    backend: venv  # a container has no Vulkan driver
  heavy:
    tf: [2.4.., nightly]
    cases: [cases/heavy]

# Limits for each process of a step.
timeout: 10m
memory: 8GB

backend: auto
cache_budget: 20GB

devices:
  cpu: {}
  cpu-onednn: {tf: 2.5.., variables: {TF_ENABLE_ONEDNN_OPTS: 1}}
  cpu-no-onednn: {variables: {TF_ENABLE_ONEDNN_OPTS: 0}}
  cpu-fresh: {variables: {TFMATRIX_FORK: 0}}
  cpu-mirrored: {replicas: 2}
  gpu: {gpu: true, tf32: false}

docker:
  base: python:{python}-slim
  # Later releases bring their CUDA libraries through tensorflow[and-cuda]. NVIDIA has deleted
  # its images of CUDA 10, but TensorFlow's own were built on them.
  cuda_images:
    - {tf: 1.15..2.0, image: "tensorflow/tensorflow:1.15.5-gpu"}
    - {tf: 2.1..2.3, image: "tensorflow/tensorflow:2.3.4-gpu"}
    - {tf: 2.4, image: "nvidia/cuda:11.0.3-cudnn8-devel-ubuntu20.04"}
    - {tf: 2.5..2.11, image: "nvidia/cuda:11.2.2-cudnn8-devel-ubuntu20.04"}
    - {tf: 2.12..2.13, image: "nvidia/cuda:11.8.0-cudnn8-devel-ubuntu22.04"}

# A hosted importer is a script over the reader's own MLIR calls, so it must be paired with a
# compiler of the reader's time: across the 2.15/2.16 line, errors say nothing about the model.
# The flags stop the compiler from narrowing 64-bit types, which would change the signature.
toolchains:
  2023-02:
    readers: ..2.12
    packages:
      - iree-tools-tf==20230209.425
      - iree-compiler==20230209.425
      - iree-runtime==20230209.425
    python: 3.10
    as_of: 2023-02-25
    flags:
      - --iree-input-type=mhlo
      - --iree-mhlo-demote-i64-to-i32=false
      - --iree-mhlo-demote-f64-to-f32=false
      - --iree-flow-demote-f64-to-f32=false
  2023-12:
    readers: 2.13..2.15
    hosted_importer: iree-tools-tf==20231218.742
    packages: [iree-compiler==20231218.742, iree-runtime==20231218.742]
    python: 3.11
    as_of: 2023-12-26
    flags:
      - --iree-input-type=stablehlo
      - --iree-input-demote-i64-to-i32=false
      - --iree-input-demote-f64-to-f32=false
      - --iree-opt-demote-f64-to-f32=false
  "3.14":
    readers: 2.16..
    hosted_importer: iree-tools-tf==20260316.1567
    packages: [iree-base-compiler==3.14.0, iree-base-runtime==3.14.0]
    python: 3.11
    as_of: 2026-11-23
    or_newer: true
    flags:
      - --iree-input-type=stablehlo
      - --iree-input-demote-f64-to-f32=false
      - --iree-llvmcpu-target-cpu=generic
