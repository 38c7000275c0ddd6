"""Go from a failing step to its smallest subgraph: capture, reduce, open the bodies, simplify."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace

from tfmatrix.jobs.step import TRAIN, Task
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.progress import Progress
from tfmatrix.model.records import StepRecord, differing
from tfmatrix.search.reducing import fewest_ops, simplest_values
from tfmatrix.search.subgraphs import parts
from tfmatrix.search.subgraphs.probes import (
    MAX_PROBES,
    OutOfProbes,
    Probe,
    Prober,
    Quote,
    Reduction,
)
from tfmatrix.words import listed, shortened
from tfmatrix.worker.formats import SAVED_MODEL
from tfmatrix.worker.subgraphs.messages import Captured, Edit, Extracting

#: If a small error needs more ops than this, it builds up, and none of them is at fault.
FEW_OPS = 8
_SMALL_DRIFT = 100
_MOST_LAYERS = 40
_MANY_OPS = 100


def layer_of(node: str) -> str:
    return node.rpartition("/")[0]


def search(task: Task, failure: StepRecord, progress: Progress, quote: Quote) -> Reduction:
    prober, kind = Prober(task, failure, progress), task.cell.case.format
    if kind in parts.JOBS or task.step.use == TRAIN:
        with contextlib.ExitStack() as stack:
            stack.callback(progress.activity, "explain", None)
            return parts.search(prober, task, quote)
    if kind != SAVED_MODEL:
        return Reduction(None, 0, f"Nothing can be extracted from {kind.title}.")
    try:
        whole = _whole_model(prober, task, quote)
        if isinstance(whole, str):
            return Reduction(None, prober.count, whole)
        with contextlib.suppress(OutOfProbes):
            _reduce(prober, whole)
            while _open_bodies(prober):
                pass
        assert prober.best is not None
        spent, prober.limit = prober.count, prober.count + MAX_PROBES
        drift = _drift_by_layer(prober, whole) if _builds_up(prober) else ()
        with contextlib.suppress(OutOfProbes):
            if not drift or task.cell.case.private:
                _simplify(prober, prober.best)
        stopped = f"The search ends after {MAX_PROBES} probes." if spent >= MAX_PROBES else None
        return Reduction(prober.best, prober.count, stopped, drift=drift)
    except KeyboardInterrupt:
        return Reduction(prober.best, prober.count, "The search was interrupted.", interrupted=True)
    finally:
        progress.activity("explain", None)


def _whole_model(prober: Prober, task: Task, quote: Quote) -> Probe | str:
    """A first failing subgraph, on one row if that is enough, or else why there is none."""
    is_wrong = any(one.worst for one in differing(prober.failure.outputs).values())
    why = "It has no call to capture."
    for call, row in prober.calls_to_try():
        captured = prober.capture(task, call, row)
        if captured.outcome is not Outcome.OK:
            where = task.cell.producer(task.step.name)
            why = f"Its tensors could not be captured on {where}: {quote(captured.message)}"
            continue
        found = captured.finding(Captured)
        if is_wrong and len(found.ops) > _MANY_OPS:
            prober.best = _first_that_differs(prober, captured.products["graph"], found.ops)
            if prober.best:
                return prober.best
        probe = prober.run(captured.products["graph"], Extracting(found.ops, prober.tolerance))
        latest = prober.latest
        if probe is None or not latest.outcome.measured:
            said = shortened(quote(latest.message), 300)
            why = f"We could not build its graph again and run it: {said}"
            continue
        if latest.failure == prober.failure.failure:
            prober.best = probe
            return probe
        how = (
            "passes"
            if latest.outcome is Outcome.OK
            else f"fails in another way ({shortened(quote(latest.message), 200)})"
        )
        why = f"Its graph was captured and built again, and then {how}. So the fault may lie in "
        if found.left_out:
            why += f"what no subgraph can keep ({listed(found.left_out)}), or in "
        why += "how the model is saved, loaded or split into functions."
    return why


def _first_that_differs(prober: Prober, graph: str, ops: Sequence[str]) -> Probe | None:
    """A shortcut: look at every tensor at once, and try alone the first op that differs.

    Showing a tensor can stop the rewrite that is at fault, and then this finds nothing.
    """
    probe = prober.run(graph, Extracting(ops, prober.tolerance, watched=ops))
    wrong = (
        {probe.subgraph.sources.get(key) for key in differing(probe.record.outputs)}
        if probe
        else ()
    )
    first = next((name for name in ops if name in wrong), None)
    return prober.failing(graph, [first]) if first else None


def _reduce(prober: Prober, start: Probe) -> None:
    def attempt(ops: Sequence[str]) -> Sequence[str] | None:
        probe = prober.failing(start.graph, ops)
        assert prober.best is not None
        if probe and _size(probe) < _size(prober.best):
            prober.best = probe
        return list(probe.subgraph.ops) if probe else None

    fewest_ops(list(start.subgraph.ops), attempt)


def _size(probe: Probe) -> tuple[int, int]:
    """A subgraph without a body is the better one, however many turns it has unrolled."""
    return probe.subgraph.inner_count, len(probe.subgraph.ops)


def _open_bodies(prober: Prober) -> bool:
    """Unroll the loops and conds of the best subgraph, and continue if it still fails."""
    before = prober.best
    if before is None or not before.subgraph.inner_count:
        return False
    captured = prober.capture(before.task, opened=True)
    if captured.outcome is not Outcome.OK:
        return False
    if probe := prober.failing(captured.products["graph"], captured.finding(Captured).ops):
        prober.best = min(before, probe, key=_size)
        _reduce(prober, probe)
    return prober.best is not before


def _simplify(prober: Prober, start: Probe) -> None:
    def attempt(edits: Sequence[Edit]) -> Sequence[Sequence[int]] | None:
        probe = prober.failing(start.graph, start.args.ops, edits)
        prober.best = probe or prober.best
        return probe.subgraph.input_shapes if probe else None

    simplest_values(
        start.subgraph.input_shapes, bool(start.subgraph.contents.own.keys() - {"input"}), attempt
    )


def _builds_up(prober: Prober) -> bool:
    assert prober.best is not None
    wrong = differing(prober.best.record.outputs).values()
    small = all(o.drift is not None and o.drift < _SMALL_DRIFT * prober.tolerance for o in wrong)
    return bool(wrong) and small and len(prober.best.subgraph.ops) > FEW_OPS


def _drift_by_layer(prober: Prober, whole: Probe) -> list[tuple[str, float]]:
    """Run the whole graph once more, with the last op of each layer as an output."""
    ends = list({layer_of(name) or name: name for name in whole.subgraph.ops}.values())
    watched = ends[:: -max(1, -(-len(ends) // _MOST_LAYERS))][::-1]
    probe = prober.run(whole.graph, replace(whole.args, watched=watched))
    outputs = probe.record.outputs if probe else {}
    drifts = {probe.subgraph.sources[k]: one.drift for k, one in outputs.items() if probe}
    return [(layer_of(n) or n, drift) for n in watched if (drift := drifts.get(n)) is not None]
