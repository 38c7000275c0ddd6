title: The keys and values that the other case does without
model: model.py:export
params: {factor: 3}
written_by: {tf: 2.11.0, packages: six, as_of: 2023-02-25, python: 3.10}
requires:
  tf: 2.9..
  writer: ..2.15
  device: cpu
  python: 3.10
  packages: ["tensorflow-text=={minor}.*"]
  as_of: 2023-03-01
  imports: tensorflow_text
  variables: {TF_USE_LEGACY_KERAS: 1}
  downloads:
    weights/a.bin:
      url: https://example.org/a.bin
      sha256: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
rows:
  only:
    calls:
      - inputs:
          bytes: {base64: /wA=}
          ragged: {ragged: [[1, 2], []]}
          sparse: {sparse: {indices: [[0, 2]], values: [7], shape: [1, 3]}}
          special: [.nan, .inf]
steps: [keras_load, tflite, iree]
tflite: {quantize: true}
iree: {import_type: savedmodel_v2, exported_names: forward, toolchain: [2023-02, mine]}
expect: {step: iree, toolchain: mine, outcome: flaky, reason: It is never run.}
