title: IREE runs T5's generate, with a tiny random configuration
links: [https://github.com/iree-org/iree/issues/12259]
model: models.py:t5
written_by:
  tf: 2.11.0
  packages: [transformers==4.26.1, safetensors==0.2.8]
  as_of: 2023-02-25
steps: [load, iree]
iree: {import_type: savedmodel_v2, exported_names: forward, route: [importer, text]}
calls:
  - inputs: {ids: [[13, 40, 7, 22, 58, 3, 31, 1]]}
  - inputs: {ids: [[9, 9, 61, 2, 17, 44, 5, 1]]}
requires: {tf: 2.11..}
expect:
  - step: iree
    runtime: {iree: 2023-02}
    outcome: error
    message: could not lower resource op cf.cond_br
    reason: The importer flattens control flow into branches, and cannot pass a variable along one.
  - step: iree
    tf: 2.13..2.17
    outcome: error
    message: mhlo.set_dimension_size
    reason: >-
      The lowering cannot convert the result of tf.where, whose size is known only at run time.
  - step: iree
    tf: 2.18..2.19
    outcome: error
    message: failed to legalize unresolved materialization
    reason: The lowering leaves a conversion between types unresolved.
  - step: iree
    tf: 2.20..
    variant: {route: importer}
    outcome: error
    message: "Dialect `tensor' not found"
    reason: >-
      The importer's last pass reads the module back without the tensor dialect. The text route
      leaves that pass out.
