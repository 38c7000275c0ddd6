"""`tflite` and `tflite_load`, where LiteRT interprets."""

from __future__ import annotations

from ai_edge_litert.interpreter import Interpreter

from ... import compare
from ...calls import answers_to, read_calls
from ...job import Job
from ...messages import Reading
from . import calling
from .messages import Interpreting


def interpret(job: Job[Interpreting]) -> None:
    calling.interpret(job, Interpreter)


def run(job: Job[Reading]) -> None:
    calls = read_calls(job.inputs["calls"])
    call = calling.Loaded(job, Interpreter)
    job.phase("call")
    compare.check_answers(job, calls, answers_to(calls, call))
