name: tfmatrix check
description: Check that your models give the same results on other TensorFlow releases.
inputs:
  models:
    description: Models or folders of them, one a line. By default, the `models` of matrix.yaml.
    default: ""
  tf:
    description: The releases to try, in quotes. By default, those in matrix.yaml, or else the latest.
    default: ""
  baseline:
    description: The release to compare with, in quotes. By default, the one that wrote each model.
    default: ""
  inputs:
    description: A file of your own inputs, with or without recorded outputs.
    default: ""
  out:
    description: Where the site goes, with a matrix.json that quotes none of your data.
    default: tfmatrix-results
  include-data:
    description: With "true", the site and the job summary keep the logs, messages and values.
    default: "false"
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.11"
        update-environment: false # the job's later steps keep their own Python
    - shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # Outside GitHub's own runners, and in a container, this Python needs the path of its
        # shared library. Only our command gets that path, so that later steps are not affected.
        home="$RUNNER_TEMP/tfmatrix"
        libraries="$(dirname "$(dirname "$PYTHON")")/lib"
        export LD_LIBRARY_PATH="$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$PYTHON" -m venv --clear "$home"
        "$home/bin/python" -m pip install --quiet "$GITHUB_ACTION_PATH"
        mkdir "$home/command"
        cat > "$home/command/tfmatrix" <<EOF
        #!/usr/bin/env bash
        export LD_LIBRARY_PATH=$(printf %q "$libraries")"\${LD_LIBRARY_PATH:+:\$LD_LIBRARY_PATH}"
        exec $(printf %q "$home/bin/tfmatrix") "\$@"
        EOF
        chmod +x "$home/command/tfmatrix"
        echo "$home/command" >> "$GITHUB_PATH"
    - shell: bash
      env:
        MODELS: ${{ inputs.models }}
        RELEASES: ${{ inputs.tf }}
        BASELINE: ${{ inputs.baseline }}
        INPUTS: ${{ inputs.inputs }}
        OUT: ${{ inputs.out }}
        INCLUDE_DATA: ${{ inputs.include-data }}
      run: |
        # GitHub reads an unquoted 2.20 as the number 2.2, which is a release too.
        for given in "tf: $RELEASES" "baseline: $BASELINE"; do
          key="${given%%: *}" value="${given#*: }"
          if [ "$value" = 2.1 ] || [ "$value" = 2.2 ]; then
            echo "::error::'$given' is ambiguous, because GitHub drops the zero of an unquoted ${value}0." \
              "Write $key: \"${value}0\" for TensorFlow ${value}0, or $key: v$value for TensorFlow $value."
            exit 2
          fi
        done
        models=()
        while IFS= read -r model; do
          [ -z "$model" ] || models+=("$model")
        done <<< "$MODELS"
        # The results can quote your data, so they stay out of the folder that people upload.
        results="$(mktemp -d -p "${RUNNER_TEMP:-}")" status=0 flags=()
        [ "$INCLUDE_DATA" != true ] || flags+=(--include-data)
        tfmatrix check ${RELEASES:+--tf "$RELEASES"} --out "$results" ${BASELINE:+--baseline "$BASELINE"} \
          ${INPUTS:+--inputs "$INPUTS"} -- "${models[@]}" || status=$?
        if [ -f "$results/matrix.json" ]; then
          tfmatrix report "$results" --out "$OUT" "${flags[@]}"
          cat "$OUT/summary.md" >> "$GITHUB_STEP_SUMMARY"
        fi
        exit "$status"
