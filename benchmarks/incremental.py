"""What runs again when a release is added or a case is edited. Counted, not timed."""

import uuid

from benchmarks.common import TFMATRIX, Figure, results, timed, write_cases

TWENTY = [f"2.{minor}.{int(minor == 16)}" for minor in range(2, 22)]
NEW = "2.22.0"


def measure(folder):
    files = write_cases(folder, 2)
    with (folder / "cases" / "models.py").open("a") as code:
        code.write(f"# {uuid.uuid4()}: no earlier run has measured this\n")

    def ran(releases):
        timed(folder, [*TFMATRIX, "run", "cases", "--steps", "load", "--tf", ",".join(releases)])
        cells = results(folder)["cells"]
        return {
            (c["case"], c["reader"]) for c in cells if not all("cached" in s for s in c["steps"])
        }

    ran(TWENTY)
    column = ran([*TWENTY, NEW])
    wrong = column ^ {(file.stem, NEW) for file in files}
    yield Figure("cells wrongly run or skipped for a new release", len(wrong), _ran(column), most=0)

    files[0].write_text(files[0].read_text().replace("{", '{"timeout": "5m", ', 1))
    row = ran([*TWENTY, NEW])
    wrong = row ^ {(files[0].stem, release) for release in [*TWENTY, NEW]}
    yield Figure("cells wrongly run or skipped for an edited case", len(wrong), _ran(row), most=0)


def _ran(cells):
    return f"{len(cells)} of {2 * (len(TWENTY) + 1)} ran"
