"""A small sample of `nox -s traps`, whose full count runs each night."""

import pytest

from tools.traps.running import build, check

SEED, COUNT = 0, 4


@pytest.fixture(scope="module")
def checked(folder):
    specimens, _ = build(folder, SEED, COUNT)
    return check(folder, specimens)


def test_no_trap_is_safe(checked):
    traps = [one for one in checked if one.specimen.faulty]
    assert len(traps) == COUNT
    assert [one for one in traps if one.wrong] == []


def test_healthy_twins_are_safe(checked):
    """Nine in ten of so few is all of them."""
    twins = [one for one in checked if not one.specimen.faulty]
    assert len(twins) >= COUNT
    assert [one for one in twins if one.wrong] == []
