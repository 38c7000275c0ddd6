"""Write the static site, and the files beside it."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2

from tfmatrix.files import SITE_LISTING, refuse_foreign, write_atomically
from tfmatrix.report.junit import junit
from tfmatrix.report.site import data, models, overview, rows
from tfmatrix.report.site.contents import CONTENTS, contents, quotes_private_data
from tfmatrix.report.site.publication import Publication
from tfmatrix.report.summary import summary
from tfmatrix.results.folder import (
    copy_files,
    matrix_file,
    read_matrix,
    write_keeping,
    write_matrix,
)
from tfmatrix.results.history import HISTORY
from tfmatrix.results.stored import Matrix
from tfmatrix.words import safe

_HERE = Path(__file__).parent


def write_site(site: Publication, out: Path) -> list[str]:
    """Write a site, and return the list of what its folder holds."""
    columns = overview.columns(site)
    pages: dict[str, str | bytes] = {
        **{f"static/{path.name}": path.read_bytes() for path in (_HERE / "static").iterdir()},
        **{
            f"badges/{name}.svg": _render("badge.svg", badge)
            for name, badge in overview.badges(site, columns).items()
        },
        "feed.xml": _render("feed.xml", {"runs": site.history.runs}),
        "junit.xml": junit(site.matrix.cells, site.answer),
        "summary.md": summary(site.matrix.cells, site.answer, site.diff) + _footnote(site.matrix),
        "matrix.schema.json": json.dumps(Matrix.model_json_schema(), indent=1),
    }
    _claim(out, [*pages, CONTENTS, "index.html"])
    files: dict[str, Path] = {}
    for folder in site.folders:  # a site is a results folder too
        files |= copy_files(site.files(), folder, out)
    in_place = out.resolve() == site.folders[0].resolve() and matrix_file(out).exists()
    if not in_place:
        write_matrix(out, site.matrix, packed=site.is_large)
    write_keeping(out / HISTORY, [site.history.model_dump_json(), "\n"])
    for name, content in pages.items():
        write_atomically(out / name, content)
    page, chunks = data.pack(site, files)
    for name, chunk in chunks:
        _write_chunk(out / "data" / f"{name}.js", json.dumps([name, chunk], separators=(",", ":")))
    values = {
        "site": site,
        "data": page,
        "results": matrix_file(out).name,
        "overview": models.overview(site.answer) if site.answer else None,
        "tabs": overview.tabs(site, page),
        "models": models.pages(site.answer, site.matrix.cells) if site.answer else (),
        **overview.first_screen(site, columns),
    }
    held = list(contents(out, read_matrix(out) if in_place else site.matrix))
    write_atomically(out / CONTENTS, ["This folder holds:\n", *(f"- {line}\n" for line in held)])
    # Last, so that it never leads nowhere.
    write_atomically(out / "index.html", _render("index.html", values))
    return held


def _footnote(matrix: Matrix) -> str:
    if quotes_private_data(matrix):
        return "\nThis summary quotes values and messages of private models and data.\n"
    held = "\nOf private models and data, this summary holds names, outcomes and counts alone.\n"
    return held if matrix.private_cases else ""


def _claim(out: Path, names: Sequence[str]) -> None:
    listing = out / SITE_LISTING
    ours = set(listing.read_text(errors="replace").splitlines()) if listing.exists() else set()
    refuse_foreign(out / name for name in names if name not in ours)
    write_atomically(listing, (f"{name}\n" for name in sorted({*ours, *names})))


def _write_chunk(file: Path, content: str) -> None:
    """There are thousands of these, so they are told from the user's by their first word."""
    if file.is_file():
        with file.open("rb") as old:
            refuse_foreign([] if old.read(9) == b"receive([" else [file])
    write_atomically(file, f"receive({content});\n")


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
    environment.globals |= {
        "link": overview.link,
        "kinds": overview.KINDS,
        "shown_as": rows.shown_as,
    }
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template(name).render(values) + "\n"
