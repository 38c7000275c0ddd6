"""`tflite` converts, as a rule on the writer, and interprets. `tflite_load` only interprets."""

from dataclasses import dataclass, replace
from functools import cached_property

from tfmatrix.jobs.job import Job, JobKind, Where
from tfmatrix.jobs.step import InCheck, Setting, Task
from tfmatrix.model.case import FLOAT16_BITS, Narrowing, StepOptions
from tfmatrix.model.records import StepRecord
from tfmatrix.model.release import ReleaseLine
from tfmatrix.runtimes.runtime import CONVERTIBLE, LOADING, Runtime
from tfmatrix.worker.formats import TFLITE
from tfmatrix.worker.runtimes.tflite.messages import Converting, Interpreting

LITERT = ReleaseLine(
    "litert",
    "LiteRT",
    "runtimes.tflite.litert",
    ("ai_edge_litert",),
    ("ai-edge-litert",),
    unstated=(("1.1", "numpy<2"),),
    bundled=True,
)


_NO_DELEGATES = Setting(
    "delegates",
    False,
    "Interpreter(path, experimental_op_resolver_type="
    "OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES)",
)


@dataclass(frozen=True)
class InterpreterOptions(StepOptions):
    """How the file is run."""

    #: The default delegates, such as XNNPACK, replace the built-in kernels where they can.
    delegates: bool = True


@dataclass(frozen=True)
class TfliteOptions(InterpreterOptions):
    """How the model is converted, too."""

    quantize: bool = False
    float16: bool = False
    int8: bool = False
    select_tf_ops: bool = False
    custom_ops: bool = False
    convert_on_reader: bool = False


class _Interpreter(Runtime):
    """LiteRT interprets if it was asked for, or if the reader has no interpreter of its own."""

    @cached_property
    def in_litert(self) -> JobKind:
        name = f"{self.name}.litert"
        return replace(self.loading, name=name, on=Where.RUNTIME, runtime=LITERT.module)

    @property
    def jobs(self) -> tuple[JobKind, ...]:
        return *super().jobs, self.in_litert

    def calling(self, task: Task, converted: StepRecord) -> Job:
        kind = self.in_litert if task.release else self.loading
        return self.job(task, kind, self.args(task), **converted.products)

    def call(self, task: Task, converted: StepRecord) -> StepRecord:
        record = super().call(task, converted)
        if "no_interpreter" in record.notes and (newest := task.jobs.newest(LITERT)):
            record = self.call(replace(task, fallback=newest), converted)
            return replace(record, fallback={LITERT.name: newest.name})
        return record


class _Converted(_Interpreter):
    @cached_property
    def converting(self) -> JobKind:
        code = "runtimes.tflite.converting.convert"
        return JobKind("tflite.convert", self.version, code, ("model",), Where.SOURCE)

    def convert(self, task: Task) -> StepRecord:
        options, reading, kind = task.options(TfliteOptions), task.reading, self.converting
        flags, exercise = dict(vars(options)), task.cell.variant.exercise
        del flags["delegates"]
        if options.int8:
            kind = replace(kind, reads=("model", "calls"))
        if flags.pop("convert_on_reader"):
            kind = replace(kind, on=Where.OWN)
        writers = [name for name, _ in exercise.writers] if exercise else []
        return task.run(kind, Converting(reading.tags, reading.signature, **flags, writers=writers))

    def narrowing(self, task: Task) -> Narrowing | None:
        options = task.options(TfliteOptions)
        if options.float16:
            return Narrowing(bits=FLOAT16_BITS)
        return Narrowing(quantized=True) if options.quantize or options.int8 else None

    def args(self, task: Task) -> Interpreting:
        name = task.reading.signature
        outputs = sorted(task.shared.calls().signatures[name].outputs)
        return Interpreting(name, outputs, {"delegates": task.options(TfliteOptions).delegates})


CONVERTED = _Converted(
    "tflite",
    ("convert", "run", "compare"),
    version=4,
    module=TFLITE.module,
    converts=True,
    formats=CONVERTIBLE,
    options=TfliteOptions,
    settable=("quantize", "float16", "int8", "select_tf_ops", "delegates"),
    remedy=_NO_DELEGATES,
    line=LITERT,
)
LOAD = _Interpreter(
    "tflite_load",
    LOADING,
    version=3,
    module=TFLITE.module,
    check=InCheck.ALWAYS,
    formats=(TFLITE,),
    loader="TFLite",
    options=InterpreterOptions,
    settable=("delegates",),
    remedy=_NO_DELEGATES,
    line=LITERT,
)
