"""Run the example of each cause in the corpus, as the plain script that the site offers."""

from __future__ import annotations

import json
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from tfmatrix.config.discovery import load_cases
from tfmatrix.config.project import load_project
from tfmatrix.model.causes import Example
from tfmatrix.model.progress import Progress
from tfmatrix.report.examples import script
from tfmatrix.run.runner import Machine, open_runner

from tools.asking import ask, with_runtime

_ROOT = Path(__file__).parents[1]
_INSIDE = Path(__file__).with_name("run_examples.py")


def examples() -> dict[str, Example]:
    cases = load_cases([_ROOT / "cases"], load_project(_ROOT))
    return {e.cause: e.example for case in cases for e in case.expectations if e.example}


def _setting(one: Example) -> Example:
    """Only what decides where an example runs."""
    kept = {key: getattr(one, key) for key in ("tf", "runtime", "packages", "python", "onednn")}
    return Example(step=one.step if one.runtime else "", prints="", right="", **kept)


def run(wanted: Mapping[str, Example]) -> dict[str, dict[str, Any]]:
    """For each cause, what its script `prints`, and whether that `is_right`."""
    groups: dict[Example, list[str]] = defaultdict(list)
    for name, one in wanted.items():
        groups[_setting(one)].append(name)
    found = {}
    with open_runner(load_project(_ROOT), Machine(backend="venv"), Progress()) as runner:
        for one, names in groups.items():
            spec, tool = with_runtime(runner, one.tf, one.step and f"{one.step}={one.runtime}")
            if one.packages:
                spec = spec.with_extras(packages=one.packages, python=one.python, allow_later=True)
            scripts = json.dumps({n: [script(wanted[n]), wanted[n].right] for n in names})
            # TensorFlow reads this when it is imported, which is before the scripts start.
            variables = {"TF_ENABLE_ONEDNN_OPTS": str(int(one.onednn))}
            answer = ask(runner, spec, [_INSIDE], "answer", tool, variables, scripts=scripts)
            found |= json.loads(answer)
    return found


def main(names: Iterable[str]) -> None:
    every = examples()
    for name, found in run({name: every[name] for name in names or every}).items():
        print(f"{name} is {'RIGHT' if found['is_right'] else 'wrong'}: {found['prints']}")


if __name__ == "__main__":
    main(sys.argv[1:])
