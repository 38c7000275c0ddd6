"""Score `inspect` against real loads by `tf.saved_model.load`, on the first release of each minor.

The models are those of our cases, and any in the folders named.
"""

import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tfmatrix.config.discovery import load_cases
from tfmatrix.config.project import load_project
from tfmatrix.formats.discovery import find_models, find_saved_model
from tfmatrix.formats.inspecting import inspect_model
from tfmatrix.formats.protos import model_file
from tfmatrix.formats.savedmodel.tables import tables
from tfmatrix.jobs.job import Job
from tfmatrix.model.progress import Progress
from tfmatrix.model.release import TensorFlowSpec
from tfmatrix.model.versions import parse_terms
from tfmatrix.run.executor import open_run
from tfmatrix.run.planner import Axes
from tfmatrix.run.runner import Machine, open_runner
from tfmatrix.runtimes.tensorflow import LOAD
from tfmatrix.worker.formats import SAVED_MODEL
from tfmatrix.worker.messages import Reading

#: Each writer, and the profile whose models it writes.
WRITERS = {"2.10.0": "quick", "2.22.0": "nightly"}


def our_models(planner, executor):
    project = planner.project
    for writer, profile in WRITERS.items():
        releases = planner.resolve(parse_terms([writer]))
        axes = Axes(releases, [project.devices["cpu"]], steps=["save"])
        plan = planner.plan(load_cases(project.profiles[profile].cases, project), axes)
        records = executor.execute_all(plan)
        for cell in plan:
            # Some cases are about a save that fails, and some need another release.
            if saved := records[cell.id].steps.get("save"):
                yield from (
                    (name, cell.id) for role, name in saved.products.items() if role == "model"
                )


def score(runner, limits, release, models, no_calls):
    spec, found = TensorFlowSpec(release), []
    for artifact, (name, prediction) in models.items():
        inputs = {"model": artifact, "calls": no_calls}
        record = runner.jobs.run(Job(LOAD.jobs[0], spec, Reading(None, ""), inputs, limits))
        if not record.completed:
            sys.exit(f"{name} on {release}: {record.message}")
        refused = any(b.effect in ("package", "session_only") for b in prediction.blockers)
        predicted = str(release) in prediction.loads_on and not refused
        if predicted == (not record.outcome.failed):
            kind = "right: loads" if predicted else "right: cannot load"
        elif predicted:
            unknown_op = (
                "Op type not registered" in record.message or "No op named" in record.message
            )
            kind = "MISSED AN UNKNOWN OP" if unknown_op else "missed another cause"
        else:
            kind = "FALSE ALARM"
        if not kind.startswith("right"):
            print(f"{kind}: {name} on {release}: {record.message[:110]}", flush=True)
        found.append(kind)
    runner.pool.retire(spec)
    return found


def main():
    project = load_project(Path.cwd())
    with open_runner(project, Machine(), Progress()) as runner:
        with open_run(project, Machine(), Progress()) as halves:
            store, names = runner.store, dict(our_models(*halves))
        for model in find_models(map(Path, sys.argv[1:]), runner.cache.new_folder()).models:
            if model.format == SAVED_MODEL:
                names[store.copy(model.path)] = model.name
        graphs = {model_file(store.folder(a)).read_bytes(): a for a in names}  # each graph once
        models = {
            a: (names[a], inspect_model(find_saved_model(store.folder(a), Path())))
            for a in graphs.values()
        }
        folder = runner.cache.new_folder()
        (folder / "calls.json").write_text("[]")
        no_calls = store.copy(folder)
        releases = runner.environments.resolve(parse_terms(tables().releases))
        with ThreadPoolExecutor(2) as pool:
            scored = pool.map(
                lambda release: score(runner, project.limits, release, models, no_calls), releases
            )
            counts = Counter(kind for kinds in scored for kind in kinds)
    total = counts.total()
    print(f"{len(models)} models on {len(releases)} releases: {dict(counts)}")
    print(f"inspect:        {(counts['right: loads'] + counts['right: cannot load']) / total:.1%}")
    print(f"always 'loads': {(counts['right: loads'] + counts['FALSE ALARM']) / total:.1%}")
    sys.exit(bool(counts["FALSE ALARM"] or counts["MISSED AN UNKNOWN OP"]))


if __name__ == "__main__":
    main()
