"""Which unchanged cells a night measures again."""

import math
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st
from tfmatrix.results.audit import due

START = datetime(2026, 1, 1, 3, tzinfo=UTC)


def table(readers, rows):
    cells = [SimpleNamespace(id=(r, n), reader=r) for n in range(rows) for r in range(readers)]
    return cells, {cell.id: SimpleNamespace(measured=START.timestamp()) for cell in cells}


@settings(max_examples=25)
@given(st.integers(1, 40), st.integers(1, 5), st.sets(st.integers(1, 70), max_size=10))
def test_no_cell_grows_older_than_a_month_though_nights_are_missed(readers, rows, missed):
    cells, records = table(readers, rows)
    for night in sorted(set(range(1, 70)) - missed):
        now = START + timedelta(night)
        chosen = due(cells, records, now.date())
        assert missed or len(chosen) == math.ceil(len(cells) / 30)
        records |= dict.fromkeys(chosen, SimpleNamespace(measured=now.timestamp()))
        assert now.timestamp() - min(r.measured for r in records.values()) < 30 * 86_400


def test_an_audit_keeps_to_few_readers():
    cells, records = table(36, 100)
    assert {reader for reader, _ in due(cells, records, START.date())} == {0, 1}


def test_a_cell_without_a_believable_time_is_overdue():
    cells, records = table(1, 30)
    for row, measured in ((7, None), (9, START.timestamp() + 1e7), (11, None)):
        records[0, row] = SimpleNamespace(measured=measured)
    assert due(cells, records, START.date()) == {(0, 7), (0, 9), (0, 11)}
