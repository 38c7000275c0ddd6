"""A small sample of `nox -s traps`, whose full count runs each night."""

import pytest

from tools.traps.running import MOVES, build, check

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


@pytest.mark.long
def test_a_few_traps_of_each_conversion_are_found(tmp_path):
    moves = [name for name, move in MOVES.items() if move.module == "conversions"]
    checked = check(tmp_path, build(tmp_path, SEED, 20, moves)[0])
    assert {one.specimen.move for one in checked} == {*moves}
    assert [one for one in checked if one.wrong] == []
