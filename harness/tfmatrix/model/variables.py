"""Keep the values of the user's environment variables out of all that is written down."""

import re
from collections.abc import Mapping

#: The variables whose values are settings of TensorFlow, Keras or their libraries, and no secret.
#: A prefix would not do, since Terraform's tokens start with TF_ too.
SWITCHES = frozenset(
    """
    CUDA_VISIBLE_DEVICES DNNL_DEFAULT_FPMATH_MODE DNNL_MAX_CPU_ISA DNNL_VERBOSE KERAS_BACKEND
    KERAS_EPSILON KERAS_FLOATX KERAS_IMAGE_DATA_FORMAT MKL_NUM_THREADS NVIDIA_TF32_OVERRIDE
    OMP_NUM_THREADS ONEDNN_DEFAULT_FPMATH_MODE ONEDNN_MAX_CPU_ISA ONEDNN_VERBOSE
    PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION TF2_BEHAVIOR TF_CPP_MAX_VLOG_LEVEL TF_CPP_MIN_LOG_LEVEL
    TF_CPP_MIN_VLOG_LEVEL TF_CPP_VMODULE TF_CUDNN_DETERMINISTIC TF_CUDNN_USE_AUTOTUNE
    TF_DETERMINISTIC_OPS TF_DISABLE_MKL TF_ENABLE_AUTO_MIXED_PRECISION TF_ENABLE_ONEDNN_OPTS
    TF_FORCE_GPU_ALLOW_GROWTH TF_GPU_ALLOCATOR TF_GPU_THREAD_MODE TF_KERAS TF_NUM_INTEROP_THREADS
    TF_NUM_INTRAOP_THREADS TF_RUN_EAGER_OP_AS_FUNCTION TF_USE_LEGACY_KERAS TF_XLA_FLAGS XLA_FLAGS
    """.split()
)
#: A shorter value is hidden only after its name, since it occurs in any text by chance.
_SHORTEST_HIDDEN = 4


class Secret:
    """A value that only a job's process gets. It prints as nothing, so no digest has it either."""

    def __init__(self, value: str | None) -> None:
        #: None if stored results name the variable, and it is not set now.
        self.value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Secret) and other.value == self.value

    def __hash__(self) -> int:
        return hash(self.value)

    def __repr__(self) -> str:
        return "<private>"


Variables = Mapping[str, str | Secret]


def with_secrets(given: Mapping[str, str | None]) -> dict[str, str | Secret]:
    """Mark each value that the user has given for a model, unless it is that of a switch."""
    return {n: v if n in SWITCHES and v is not None else Secret(v) for n, v in given.items()}


def public(variables: Variables) -> dict[str, str]:
    return {name: value for name, value in variables.items() if isinstance(value, str)}


def secret_names(variables: Variables) -> list[str]:
    return [name for name, value in variables.items() if isinstance(value, Secret)]


def revealed(variables: Variables) -> dict[str, str]:
    values = {n: v.value if isinstance(v, Secret) else v for n, v in variables.items()}
    return {name: value for name, value in values.items() if value is not None}


def env_argument(name: str, value: str | None) -> str:
    """What follows `--env` in a command that we print. A bare name passes the shell's value on."""
    return f"{name}={value}" if name in SWITCHES and value is not None else name


def without_secrets(text: str, variables: Variables) -> str:
    """Replace each private value by its name, also where Python has quoted it."""
    values = revealed({name: variables[name] for name in secret_names(variables)})
    for name, value in sorted(values.items(), key=lambda item: -len(item[1])):
        if len(value) >= _SHORTEST_HIDDEN:
            quoted = repr(value)[1:-1], repr(value.encode("utf-8", "replace"))[2:-1]
            for form in (value, *quoted):
                text = text.replace(form, f"${name}")
        elif value:
            text = re.sub(rf"({name}\W{{1,4}}){re.escape(value)}", rf"\1${name}", text)
    return text
