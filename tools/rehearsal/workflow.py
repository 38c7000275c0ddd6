"""Run a workflow's own commands, with small stand-ins for the actions and expressions it uses."""

import json
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

from tfmatrix.envs.cache import remove_tree

from tools.rehearsal.machine import Machine

_TOKEN = re.compile(r"'[^']*'|&&|\|\||!=|!|\w+\(|[A-Za-z_][\w.-]*")
_OPERATORS = {"&&": " and ", "||": " or ", "!": " not "}


def evaluate(expression: str, context: dict[str, Any]) -> Any:
    def translate(token: re.Match[str]) -> str:
        text = token[0]
        if not text[0].isalpha() or text.endswith("("):
            return _OPERATORS.get(text, text)
        value = context
        for key in text.split("."):
            value = value.get(key, "") if isinstance(value, dict) else ""
        return repr(value)

    functions = {"cancelled": lambda: False, "fromJSON": json.loads}
    return eval(_TOKEN.sub(translate, expression).strip(), functions)


def expand(text: object, context: dict[str, Any]) -> str:
    return re.sub(r"\$\{\{(.*?)\}\}", lambda found: str(evaluate(found[1], context)), str(text))


def _inner(text: str) -> str:
    return text.strip().removeprefix("${{").removesuffix("}}")


def _is_due(part: dict[str, Any], context: dict[str, Any], well_so_far: bool) -> bool:
    """After a failure, only what asks `cancelled()` still runs."""
    condition = _inner(part.get("if", "1"))
    return (well_so_far or "cancelled()" in condition) and bool(evaluate(condition, context))


class WorkflowRun:
    """One run of a workflow. Each job gets a new home and a new checkout of `remote`."""

    def __init__(self, machine: Machine, workflow: dict[str, Any], remote: Path, out: Path) -> None:
        self._machine, self._workflow, self._remote = machine, workflow, remote
        self.artifacts = machine.own(out)
        #: By job, its `result` and `outputs`.
        self.jobs: dict[str, dict[str, Any]] = {}

    def play(self, leaving_out: tuple[str, ...]) -> None:
        for name, job in self._workflow["jobs"].items():
            needs = job.get("needs", [])
            needs = {one: self.jobs[one] for one in ([needs] if isinstance(needs, str) else needs)}
            context = {"needs": needs, "github": {"run_attempt": 1}}
            well = all(one["result"] == "success" for one in needs.values())
            self.jobs[name] = ended = {"result": "skipped", "outputs": {}}
            if name in leaving_out or not _is_due(job, context, well):
                continue
            rows = job.get("strategy", {}).get("matrix", {}).get("include", "[{}]")
            ended["result"] = "success"
            for index, row in enumerate(evaluate(_inner(rows), context)):
                print(f"\n== {name} {row.get('shard', '')}", flush=True)
                own = context | {"matrix": row, "strategy": {"job-index": index}, "steps": {}}
                if not self._job(job, own):
                    ended["result"] = "failure"
                ended["outputs"] = {k: expand(v, own) for k, v in job.get("outputs", {}).items()}

    def _job(self, job: dict[str, Any], context: dict[str, Any]) -> bool:
        home = self._machine.own(Path(tempfile.mkdtemp(dir=self._machine.root)))
        work, well = self._machine.own(home / "work"), True
        try:
            for step in job["steps"]:
                if not _is_due(step, context, well):
                    continue
                if "uses" in step:
                    given = {k: expand(v, context) for k, v in step.get("with", {}).items()}
                    self._action(step["uses"].partition("@")[0], given, work, home)
                elif self._command(job, step, context, work, home):
                    well &= step.get("continue-on-error", False)
        finally:
            if (home / ".cache" / "tfmatrix").exists():  # a runner's images end with it
                self._machine.run(["tfmatrix", "envs", "prune", "--all"], home, home)
            remove_tree(home)
        return well

    def _command(
        self, job: dict[str, Any], step: dict[str, Any], context: dict[str, Any], *places: Path
    ) -> int:
        work, home = places
        given = {**self._workflow.get("env", {}), **job.get("env", {}), **step.get("env", {})}
        variables = {name: expand(value, context) for name, value in given.items()}
        output = home / "output"
        variables |= {"GITHUB_OUTPUT": str(output), "GITHUB_STEP_SUMMARY": str(home / "summary")}
        print(f"$ {step['run'].strip()}", flush=True)
        command = ["bash", "-e", "-c", expand(step["run"], context)]
        status = self._machine.run(command, work, home, variables)
        lines = output.read_text().splitlines() if output.exists() else []
        output.unlink(missing_ok=True)
        context["steps"][step.get("id")] = {"outputs": dict(one.split("=", 1) for one in lines)}
        return status

    def _action(self, name: str, given: dict[str, str], work: Path, home: Path) -> None:
        if name == "actions/checkout":
            clone = ["git", "clone", "--quiet", "--depth=1", self._remote.as_uri(), "."]
            self._machine.run(clone, work, home, check=True)
        elif name in ("actions/upload-artifact", "actions/upload-pages-artifact"):
            if (work / given["path"]).exists():
                hidden = shutil.ignore_patterns(".*")
                shutil.copytree(work / given["path"], self.artifacts / given["name"], ignore=hidden)
        elif name == "actions/download-artifact":
            every = sorted(self.artifacts.iterdir())
            found = [self.artifacts / given["name"]] if "name" in given else every
            for one in found:
                shutil.copytree(one, work / given["path"] / (one.name if found[1:] else ""))
            self._machine.own(work / given["path"])
        elif name != "actions/deploy-pages":
            raise SystemExit(f"The rehearsal has no stand-in for {name}.")
