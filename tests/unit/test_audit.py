"""Which unchanged cells a night measures again."""

import math
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st
from tfmatrix.results.audit import due
from tfmatrix.steps.registry import VERSIONS

START = datetime(2026, 1, 1, 3, tzinfo=UTC)


def record(measured, seconds=1, versions=VERSIONS):
    steps = {"load": SimpleNamespace(seconds=seconds)}
    return SimpleNamespace(measured=measured, steps=steps, versions=versions)


def table(readers, rows):
    cells = [
        SimpleNamespace(id=(r, n), reader=r, repeats=1) for n in range(rows) for r in range(readers)
    ]
    return cells, {cell.id: record(START.timestamp()) for cell in cells}


@settings(max_examples=25)
@given(st.integers(1, 40), st.integers(1, 5), st.sets(st.integers(1, 70), max_size=10))
def test_no_cell_grows_older_than_a_month_though_nights_are_missed(readers, rows, missed):
    cells, records = table(readers, rows)
    for night in sorted(set(range(1, 70)) - missed):
        now = START + timedelta(night)
        chosen = due(cells, records, now.date())
        assert missed or len(chosen) == math.ceil(len(cells) / 30)
        records |= dict.fromkeys(chosen, record(now.timestamp()))
        assert now.timestamp() - min(r.measured for r in records.values()) < 30 * 86_400


def test_an_audit_keeps_to_few_readers():
    cells, records = table(36, 100)
    assert {reader for reader, _ in due(cells, records, START.date())} == {0, 1}


def test_a_cell_without_a_believable_time_is_overdue():
    cells, records = table(1, 30)
    for row, measured in ((7, None), (9, START.timestamp() + 1e7), (11, None)):
        records[0, row] = record(measured)
    assert due(cells, records, START.date()) == {(0, 7), (0, 9), (0, 11)}


def test_a_night_audits_fewer_cells_where_they_take_longer():
    cells, records = table(2, 300)
    records |= {(0, row): record(START.timestamp(), seconds=9) for row in range(300)}
    counts = []
    for now in (START + timedelta(night) for night in range(1, 30)):
        chosen = due(cells, records, now.date())
        counts.append(len(chosen))
        for name in chosen:
            records[name].measured = now.timestamp()
    assert (counts[:25], counts[25:28]) == ([12] * 25, [100] * 3)


def test_outdated_cells_are_audited_before_older_ones():
    cells, records = table(3, 20)
    for row in (4, 9):
        records[2, row] = record((START + timedelta(5)).timestamp(), versions={"load": 0})
    assert due(cells, records, (START + timedelta(6)).date()) == {(2, 4), (2, 9)}
