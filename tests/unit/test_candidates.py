"""Which releases may serve as a model's baseline."""

import pytest
from fakes import RELEASES
from support import release
from tfmatrix.formats.outline import Outline
from tfmatrix.usermodels.candidates import candidates
from tfmatrix.worker.formats.keras_config import KerasFile


def keras(version, likely):
    return Outline([], likely_writer=likely, keras=KerasFile({}, version))


OUTLINES = {
    "no writer": Outline([]),
    "1.12": Outline([], "1.12.0"),
    "2.15.0": Outline([], "2.15.0"),
    "a nightly of 2.22": Outline([], "2.22.0.dev20260101"),
    "pinned to 2.16": Outline([], "2.15.1", pinned_tf="2.16"),
    "Keras 2.15": keras("2.15.0", "2.15"),
    "Keras 3.4": keras("3.4.1", "2.16"),
    "Keras 3.16": keras("3.16.0", "2.22"),
}


@pytest.mark.parametrize(
    ("name", "target", "first", "origin"),
    [
        ("no writer", "2.22.1", "2.15.1", "assumed"),
        ("no writer", "2.15.1", "2.14.1", "assumed"),
        ("no writer", "2.14.1", "2.0.4", "assumed"),
        ("1.12", "2.22.1", "1.15.5", "assumed"),
        ("2.15.0", "2.22.1", "2.15.0", "stated"),
        ("2.15.0", "2.15.0", "2.15.0", "stated"),
        ("a nightly of 2.22", "2.22.1", "2.22.0", "assumed"),
        ("pinned to 2.16", "2.15.1", "2.16.2", "stated"),
        ("Keras 2.15", "2.15.1", "2.15.0", "assumed"),
        ("Keras 3.4", "2.16.2", "2.16.1 with keras==3.4.1", "assumed"),
        ("Keras 3.16", "2.22.1", "2.21.0 with keras==3.16.0", "assumed"),
        ("Keras 3.16", "2.15.1", "2.22.1 with keras==3.16.0", "assumed"),
    ],
)
def test_the_first_candidate(name, target, first, origin):
    found = candidates(OUTLINES[name], release(target), RELEASES)[0]
    assert (str(found), found.origin) == (first, origin)


@pytest.mark.parametrize("name", OUTLINES)
def test_only_the_file_makes_the_target_a_baseline_and_all_after_the_first_stand_in(name):
    for target in RELEASES:
        first, *others = candidates(OUTLINES[name], target, RELEASES)
        assert first.release != target or first.origin == "stated"
        assert all(one.origin == "stand_in" and one.release != target for one in others)
        assert len({first, *others}) == len(others) + 1
