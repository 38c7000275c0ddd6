"""The registry of steps. docs/architecture.md shows how to add one."""

from tfmatrix.steps import c_api, iree, tensorflow, tflite

#: They stand in the order in which a cell runs and shows them.
STEPS = {
    step.name: step
    for step in (
        tensorflow.SAVING,
        tensorflow.LOAD,
        tensorflow.SESSION,
        c_api.STEP,
        tensorflow.KERAS_LOAD,
        tensorflow.GRADIENT,
        tensorflow.RESAVING,
        tensorflow.JIT_COMPILE,
        iree.STEP,
        tflite.STEP,
        tflite.LOAD,
        tensorflow.CUSTOM,
    )
}
#: The steps that are loaders, each with its name in reports.
LOADERS = {name: step.loader for name, step in STEPS.items() if step.loader}
