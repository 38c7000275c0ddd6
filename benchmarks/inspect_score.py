"""Score `inspect` against real loads by `tf.saved_model.load`, on the first release of each minor.

The models are those of our cases, and any in the folders named.
"""

import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness.analysis.savedmodel.blockers import inspect_model
from harness.analysis.savedmodel.finding import find_models
from harness.analysis.savedmodel.tables import tables
from harness.config.discovery import load_cases
from harness.config.project import load_project
from harness.formats.protos import model_file, read_model
from harness.model.progress import Progress
from harness.model.release import TensorFlowSpec
from harness.model.versions import parse_terms
from harness.run.job import Job
from harness.run.planner import Axes
from harness.run.session import Machine, open_session

#: Each writer, and the profile whose models it writes.
WRITERS = {"2.10.0": "quick", "2.22.0": "nightly"}


def our_models(session):
    project = session.project
    for writer, profile in WRITERS.items():
        releases = session.environments.resolve(parse_terms([writer]))
        axes = Axes(releases, [project.devices["cpu"]], steps=["save"])
        plan = session.plan(load_cases(project.profiles[profile].cases, project), axes)
        records = session.execute_all(plan)
        for cell in plan:
            # Some cases are about a save that fails, and some need another release.
            if saved := records[cell.id].steps.get("save"):
                yield from (
                    (name, cell.id) for role, name in saved.products.items() if role == "model"
                )


def score(session, release, models, no_calls):
    spec, found = TensorFlowSpec(release), []
    for artifact, (name, prediction) in models.items():
        inputs = {"model": artifact, "calls": no_calls}
        args = {"tags": None, "signature": ""}
        record = session.runner.run(Job("load.run", spec, args, inputs, session.project.limits, 0))
        if not record.outcome.measured:
            sys.exit(f"{name} on {release}: {record.message}")
        custom = any(blocker.kind == "custom_op" for blocker in prediction.blockers)
        predicted = str(release) in prediction.loads_on and not custom
        if predicted == (record.outcome == "ok"):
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
    session.runner.pool.retire(lambda other: other == spec)
    return found


def main():
    with open_session(load_project(Path.cwd()), Machine(), Progress()) as session:
        store, names = session.runner.store, dict(our_models(session))
        for model in find_models(map(Path, sys.argv[1:]), session.cache.new_folder()).models:
            names[store.copy(model.folder)] = model.name
        graphs = {model_file(store.folder(a)).read_bytes(): a for a in names}  # each graph once
        models = {
            a: (names[a], inspect_model(read_model(store.folder(a)))) for a in graphs.values()
        }
        folder = session.cache.new_folder()
        (folder / "calls.json").write_text("[]")
        no_calls = store.copy(folder)
        releases = session.environments.resolve(parse_terms(tables().releases))
        with ThreadPoolExecutor(2) as pool:
            scored = pool.map(lambda release: score(session, release, models, no_calls), releases)
            counts = Counter(kind for kinds in scored for kind in kinds)
    total = counts.total()
    print(f"{len(models)} models on {len(releases)} releases: {dict(counts)}")
    print(f"inspect:        {(counts['right: loads'] + counts['right: cannot load']) / total:.1%}")
    print(f"always 'loads': {(counts['right: loads'] + counts['FALSE ALARM']) / total:.1%}")
    sys.exit(bool(counts["FALSE ALARM"] or counts["MISSED AN UNKNOWN OP"]))


if __name__ == "__main__":
    main()
