"""Write the static site, and the files that stand beside it."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2

from harness.errors import BadInput, Problem
from harness.files import shown, write_atomically
from harness.report.junit import junit
from harness.report.site import data, overview
from harness.report.site.publication import Publication
from harness.report.summary import summary
from harness.report.text import safe
from harness.results.folder import MATRIX, own_file, write_matrix
from harness.results.history import HISTORY
from harness.results.stored import Matrix

_HERE = Path(__file__).parent
_MARK = b'<meta name="generator" content="tfmatrix">'
# A results folder may be anybody's, and must not get a page of its own onto the site.
_PUBLISHABLE = re.compile(r"logs/[\w.+-]+\.log|locks/[\w.+-]+\.txt")


def write_site(site: Publication, out: Path) -> None:
    index = out / "index.html"
    if index.exists() and _MARK not in index.read_bytes():
        hint = "Name another folder with --out."
        raise BadInput(Problem("this page is not ours, so we leave it alone", hint, shown(index)))
    files = _copy_results(site, out)
    for path in (_HERE / "static").iterdir():
        write_atomically(out / "static" / path.name, path.read_bytes())
    page, chunks = data.pack(site, files)
    for name, chunk in chunks:
        write_atomically(out / "data" / f"{name}.js", f"receive({json.dumps([name, chunk])});\n")
    columns = overview.columns(site.matrix)
    for name, badge in overview.badges(site.matrix, columns).items():
        write_atomically(out / "badges" / f"{name}.svg", _render("badge.svg", badge))
    write_atomically(out / HISTORY, site.history.model_dump_json() + "\n")
    write_atomically(out / "feed.xml", _render("feed.xml", {"runs": site.history.runs}))
    write_atomically(out / "junit.xml", junit(site.matrix.cells))
    write_atomically(out / "summary.md", summary(site.matrix.cells, site.answer, site.diff))
    write_atomically(out / "matrix.schema.json", json.dumps(Matrix.model_json_schema(), indent=1))
    values = {"site": site, "data": page, **overview.first_screen(site, columns)}
    write_atomically(index, _render("index.html", values))  # last, so that it never leads nowhere


def _copy_results(site: Publication, out: Path) -> dict[str, Path]:
    """The site is a results folder too. Returns the logs and locks that were there to copy."""
    files = {}
    for name in filter(_PUBLISHABLE.fullmatch, site.matrix.files()):
        if source := own_file(site.folder, name):
            files[name] = source
            if not (out / name).exists():
                write_atomically(out / name, source.read_bytes())
    if out.resolve() != site.folder.resolve() or not (out / MATRIX).exists():
        write_matrix(out, site.matrix, keep=not (out / "index.html").exists())
    return files


def _render(name: str, values: Mapping[str, Any]) -> str:
    def printable(value: Any) -> Any:
        return safe(value) if type(value) is str else value  # XML has no escape for the others

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=printable,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"link": overview.link, "kinds": overview.KINDS}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template(name).render(values) + "\n"
