name: tfmatrix check
description: Check that your models give the same results on other TensorFlow releases.
inputs:
  models:
    description: Models or folders of them, one a line. By default, the `models` of matrix.yaml.
    default: ""
  tf:
    description: The releases to try. By default, those in matrix.yaml, or else the latest.
    default: ""
  baseline:
    description: The release to compare with. By default, the one that wrote each model.
    default: ""
  inputs:
    description: A file of your own inputs, with or without recorded outputs.
    default: ""
  out:
    description: Where the results and their site go.
    default: tfmatrix-results
runs:
  using: composite
  steps:
    - shell: bash
      run: pipx install --force "$GITHUB_ACTION_PATH"
    - shell: bash
      env:
        MODELS: ${{ inputs.models }}
        RELEASES: ${{ inputs.tf }}
        BASELINE: ${{ inputs.baseline }}
        INPUTS: ${{ inputs.inputs }}
        OUT: ${{ inputs.out }}
      run: |
        mapfile -t models < <(grep . <<< "$MODELS")
        status=0
        tfmatrix check ${RELEASES:+--tf "$RELEASES"} --out "$OUT" ${BASELINE:+--baseline "$BASELINE"} \
          ${INPUTS:+--inputs "$INPUTS"} -- "${models[@]}" || status=$?
        if [ -f "$OUT/matrix.json" ]; then
          tfmatrix report "$OUT" --out "$OUT"
          cat "$OUT/summary.md" >> "$GITHUB_STEP_SUMMARY"
        fi
        exit "$status"
