title: Load with compile=False, compile again and resume training
model: learning.py:adam
saves: keras
requires: {tf: 2.16..}
steps: [save, {step: custom, function: 'learning.py:compile_again'}]
expect:
  - step: custom
    outcome: mismatch
    message: the optimizer's state is lost
    kind: intended
    cause: new_optimizer_starts_afresh
    reason: A new optimizer starts at step 0 with empty slots, so its first updates are others.
