"""Write the table of Keras's classes from its real releases. `nox -s tables` runs this."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from packaging.version import Version
from tfmatrix.config.project import load_project
from tfmatrix.files import write_atomically
from tfmatrix.formats.keras_tables import TABLE
from tfmatrix.formats.savedmodel.tables import tables
from tfmatrix.model.progress import Progress
from tfmatrix.model.records import locked_packages
from tfmatrix.model.release import KERAS, KERAS_3, Extras, TensorFlowSpec
from tfmatrix.model.versions import branch, branch_name, parse_terms
from tfmatrix.run.runner import Machine, open_runner

from tools.asking import ask
from tools.tables import ranges

_DUMPER = Path(__file__).with_name("dump_keras.py")
#: The last release with Keras 2, and one that takes every Keras 3.
_KERAS_2, _UNDER_KERAS_3 = "2.15.1", "2.16.2"


def main() -> None:
    with open_runner(load_project(Path.cwd()), Machine(), Progress()) as runner:

        def spec(release: str, *pins: str) -> TensorFlowSpec:
            (found,) = runner.environments.resolve(parse_terms([release]), everything=True)
            return TensorFlowSpec(found, Extras(pins=pins))

        def ask_all(function: str, **params: str) -> list[Any]:
            with ThreadPoolExecutor(2) as pool:
                answers = pool.map(lambda s: ask(runner, s, [_DUMPER], function, **params), specs)
                return list(map(json.loads, answers))

        minors = {branch_name(one): one for one in sorted(runner.runtimes.finals(KERAS, "3.11"))}
        specs = [spec(_KERAS_2), *(spec(_UNDER_KERAS_3, f"keras=={v}") for v in minors.values())]
        samples = ask_all("samples")
        written: dict[str, dict[str, Any]] = {}
        for name, config in (item for sample in samples for item in sample.items()):
            written.setdefault(name, {}).update(config or {})
        refusals = ask_all("refusals", written=json.dumps(written))
        came_with = {
            name: locked_packages(runner.environments.define(spec(name)).lock.text)["keras"]
            for name in tables().releases
            if branch(Version(name)) >= KERAS_3
        }
    classes = {}
    for name in sorted(written):
        having = [place for place, sample in enumerate(samples) if name in sample]
        refused = sorted({key for one in refusals for key in one.get(name, ())})
        classes[name] = ranges(having)
        for key in refused:
            taking = (place for place in having if key not in refusals[place].get(name, ()))
            classes[f"{name}.{key}"] = ranges(taking)
    head = {
        "releases": ["2", *minors],
        "came_with": {name: branch_name(Version(keras)) for name, keras in came_with.items()},
    }
    text = "".join(f'"{key}": {json.dumps(value)},\n' for key, value in head.items())
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(one)}" for name, one in classes.items())
    write_atomically(TABLE, f'{{{text}"names": {{\n{lines}\n}}}}\n')


if __name__ == "__main__":
    main()
