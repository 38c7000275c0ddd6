title: A function's jit_compile flag survives a re-save
model: saved_functions.py:jit_flag
sweep: {flag: [null, true, false]}
calls: {inputs: {x: [1, 2]}, outputs: {y: [2, 4]}}
steps: [resave, {step: custom, from: resave, function: saved_functions.py:jit_flag_is_kept}]
requires: {tf: 2.5..}
