"""The host's half: turn cells into tasks, and gather their records."""

import contextlib
import logging
import uuid
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import distributed

from tfmatrix.envs.index_settings import without_addresses
from tfmatrix.errors import BadInput, Fault, Problem
from tfmatrix.files import source_digest
from tfmatrix.model.case import variant_name
from tfmatrix.model.outcomes import RESAVE, SAVE
from tfmatrix.model.plan import READ, Cell
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Project
from tfmatrix.model.records import CellRecord
from tfmatrix.results.merge import joined
from tfmatrix.run import cells
from tfmatrix.run.cluster import tasks
from tfmatrix.run.cluster.placement import place, priorities
from tfmatrix.run.cluster.transfer import pieces
from tfmatrix.run.runner import Machine
from tfmatrix.run.scheduler import Done
from tfmatrix.run.shards import Costs
from tfmatrix.run.store import Store

CONNECT_SECONDS = 20
GPU = "GPU"
#: Dask reruns a lost worker's tasks itself, but not those whose scattered files went with it.
ROUNDS = 4


class Cluster:
    """Measures a plan's cells on the workers of a Dask cluster."""

    def __init__(
        self, project: Project, machine: Machine, store: Store, progress: Progress
    ) -> None:
        self._store, self._progress = store, progress
        self._seen: dict[str, tasks.Survey] = {}
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # we say it in our own words
        try:
            self._client: Any = distributed.Client(
                machine.scheduler, timeout=CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise Fault(
                f"no Dask scheduler answers at {machine.scheduler} ({type(error).__name__})",
                "Start one with `dask scheduler`, and give the address that it prints.",
            ) from None
        local = replace(machine, scheduler=None)
        self._settings = tasks.RunSettings(uuid.uuid4().hex, source_digest(), project, local)

    def hardware(self) -> tuple[str, str | None]:
        if self._client.status == "running":
            with contextlib.suppress(OSError):
                self._ask_workers()  # those that joined late have measured too
        seen = self._seen.values()
        return joined(one["cpu"] for one in seen), joined(one["gpu"] for one in seen) or None

    def execute(self, plan: Sequence[Cell], done: Done) -> None:
        for release in {r for c in plan for r in c.releases if r.own and not r.requirements}:
            cause = f"{release} is a build on this machine, which Dask's workers cannot reach"
            raise BadInput(Problem(cause, "Run it without --scheduler."))
        held, has_gpu = self._survey()
        left = {}
        for cell in plan:
            if skipped := cells.skipped(cell, has_gpu):
                done(cell, skipped)
            else:
                left[cell.id] = cell
        for _ in range(ROUNDS):
            if left and self._client.status == "running":
                with contextlib.suppress(OSError):  # a worker died as files were sent to it
                    graph = _Graph(
                        self._client, self._settings, self._store, [*left.values()], held
                    )
                    for cell, record in self._gather(graph.futures):
                        done(left.pop(cell.id), record)
        for cell in left.values():
            done(cell, cells.unmeasured(cell, Fault("the Dask cluster lost this cell")))

    def stop(self) -> None:
        if self._client.status == "running":
            with contextlib.suppress(OSError):
                self._client.run(tasks.end, self._settings.run, on_error="ignore")
        self._client.close(timeout=5)

    def _ask_workers(self) -> dict[str, Any]:
        found: dict[str, Any] = self._client.run(tasks.survey, on_error="return")
        self._seen |= {w: found[w] for w in found if isinstance(found[w], dict)}
        return found

    def _survey(self) -> tuple[dict[str, list[str]], bool]:
        if not self._client.nthreads():
            self._progress.note("Waiting for the cluster's first worker.")
            # An adaptive cluster starts a worker only for a task, and keeps it for a held result.
            self._first_task = self._client.submit(int, pure=False)
            self._first_task.result()
        found = self._ask_workers()
        for worker, seen in found.items():
            if isinstance(seen, Fault):
                raise Fault(f"the Dask worker {worker}: {seen}")
        lost = {w for w, seen in found.items() if isinstance(seen, OSError)}
        for worker in found.keys() - lost:
            if worker not in self._seen or self._seen[worker].get("code") != self._settings.code:
                raise Fault(
                    f"the Dask worker {worker} lacks this version of tfmatrix",
                    "Install the same, with the `dask` extra, on the scheduler and every worker.",
                )
        workers = self._client.scheduler_info(n_workers=-1)["workers"]
        held = {w: self._seen[w]["environments"] for w in found.keys() - lost}
        return held, any(info["resources"].get(GPU) for info in workers.values())

    def _gather(self, futures: dict[Any, Cell]) -> Iterator[tuple[Cell, CellRecord]]:
        for future in distributed.as_completed(futures, loop=self._client.loop):
            cell = futures.pop(future)
            try:
                record = future.result()
            except (distributed.CancelledError, distributed.KilledWorker):
                continue
            except Exception as error:
                record = cells.unmeasured(cell, _without_addresses(error))
            yield cell, record


def _without_addresses(error: Exception) -> Exception:
    if isinstance(error, Fault):
        return Fault(without_addresses(error.cause), error.hint)
    return Fault(without_addresses(str(error))) if isinstance(error, OSError) else error


class _Graph:
    """A plan's tasks. Each cell has one, and the readers of a model share its writer's task."""

    def __init__(
        self,
        client: Any,
        settings: tasks.RunSettings,
        store: Store,
        plan: Sequence[Cell],
        held: dict[str, list[str]],
    ) -> None:
        self._client, self._settings, self._store = client, settings, store
        self._sent: dict[str, list[Any]] = {}
        self._shared: dict[Hashable, Any] = {}
        work = Costs().by_environment(plan)
        work |= {spec: 1.0 for cell in plan for spec in cell.specs if spec not in work}
        self._homes = place(work, held) if held else {}
        self._priorities = priorities(work)
        paired = {cell.case.id for cell in plan if cell.in_stages}
        self.futures = {}
        for cell in plan:
            written = self._written(cell) if cell.case.id in paired else None
            self.futures[self._submit(tasks.measure, cell, READ, written)] = cell

    def _written(self, cell: Cell) -> Any:
        key = (variant_name(cell.case.id, cell.labels), cell.device.name, cell.writer)
        if key not in self._shared:
            self._shared[key] = self._submit(tasks.write, cell, SAVE, None)
        if cell.via and (key, cell.via) not in self._shared:
            resaved = self._submit(tasks.resave, cell, RESAVE, self._shared[key])
            self._shared[key, cell.via] = resaved
        return self._shared[(key, cell.via) if cell.via else key]

    def _submit(self, task: Callable[..., Any], cell: Cell, step: str, needs: Any) -> Any:
        spec = cell.spec(step)
        if cell.device.gpu:  # `allow_other_workers` would loosen this too
            where: dict[str, Any] = {"resources": {GPU: 1}}
        elif spec in self._homes:
            where = {"workers": self._homes[spec], "allow_other_workers": True}
        else:
            where = {}
        slim = replace(cell, case=replace(cell.case, variants=(cell.variant,), expectations=()))
        sources = [self._send(self._store.copy(*source)) for source in cell.case.sources]
        return self._client.submit(
            task,
            self._settings,
            slim,
            sources,
            needs,
            pure=False,
            priority=self._priorities[step, spec],
            **where,
        )

    def _send(self, name: str) -> tuple[str, list[Any]]:
        if name not in self._sent:
            self._sent[name] = [
                self._client.scatter([piece], hash=False)[0]
                for piece in pieces(self._store.folder(name))
            ]
        return name, self._sent[name]
