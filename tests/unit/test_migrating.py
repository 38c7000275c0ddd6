"""What `migrate` decides without TensorFlow: where files go, what they are proven for, and why."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from tfmatrix.commands.migrate import _places
from tfmatrix.errors import BadInput
from tfmatrix.files import copy_whole
from tfmatrix.formats.discovery import Model
from tfmatrix.results.answers import Answer, CheckOptions, ModelAnswer
from tfmatrix.usermodels.migrating import Migration
from tfmatrix.usermodels.proving import Proof
from tfmatrix.worker.formats import H5, KERAS, MAIN_SIGNATURE, SAVED_MODEL
from tfmatrix.worker.migration.messages import Change, Rewritten
from tfmatrix.worker.subgraphs.one_call import how_it_differs

SAFE, UNSAFE, UNKNOWN = Answer.SAFE, Answer.UNSAFE, Answer.UNKNOWN


def tree(root, *names):
    kinds = {".h5": H5, ".keras": KERAS}
    return [
        Model(name, root / name, root / name, kinds.get(Path(name).suffix, SAVED_MODEL), None)
        for name in names
    ]


def test_a_tree_keeps_its_layout_and_no_two_models_share_a_file(tmp_path):
    models = tree(tmp_path / "in", "a/m.h5", "a/m.keras", "a/n.h5", "v1.2")
    places = _places(models, tmp_path / "in", tmp_path / "out", serves=False)
    assert [path.relative_to(tmp_path / "out").as_posix() for path in places.values()] == [
        "a/m.h5.keras",
        "a/m.keras.keras",
        "a/n.keras",
        "v1.2.keras",
    ]


@pytest.mark.parametrize(
    ("names", "out", "cause"),
    [
        (["m.h5"], "taken.keras", "exists already"),
        (["taken.h5"], ".", "exists already"),
        (["saved"], "saved/new.keras", "inside the model"),
        (["m.h5", "n.h5"], "one.keras", "there are 2 models"),
    ],
)
def test_a_place_that_would_lose_something_is_refused(tmp_path, names, out, cause):
    (tmp_path / "taken.keras").write_text("mine")
    with pytest.raises(BadInput, match=cause):
        _places(tree(tmp_path, *names), tmp_path, tmp_path / out, serves=False)


def test_a_file_that_has_appeared_meanwhile_is_not_replaced(tmp_path):
    (tmp_path / "new").write_text("new")
    (tmp_path / "old").write_text("old")
    with pytest.raises(FileExistsError):
        copy_whole(tmp_path / "new", tmp_path / "old")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "new": "new",
        "old": "old",
    }


def migration(proven, asked=(), lost=False, signatures=(MAIN_SIGNATURE,)):
    outline = SimpleNamespace(graphs=[SimpleNamespace(signatures=signatures)])
    model = SimpleNamespace(name="m", outline=outline)
    main = SimpleNamespace(entry_point=SimpleNamespace(model=model, signature=MAIN_SIGNATURE))
    original = SimpleNamespace(main=main, target=SimpleNamespace(options=CheckOptions(uses=asked)))
    answer = ModelAnswer(model="m", release="2.22.0", answer=UNKNOWN, uses=proven)
    rewritten = Rewritten((), (), [Change("add_loss", "it is left out")] * lost)
    return Migration(original, "predict", Path("m.keras"), rewritten, Proof(answer, []))


@pytest.mark.parametrize(
    ("found", "is_written", "answer"),
    [
        (migration({"predict": SAFE, "train": SAFE}), True, SAFE),
        (migration({"predict": SAFE, "train": UNKNOWN}), True, UNKNOWN),
        (migration({"predict": UNKNOWN}), False, UNKNOWN),
        (migration({"predict": UNSAFE, "train": SAFE}), False, UNSAFE),
        (migration({"predict": SAFE, "train": SAFE}, lost=True), True, UNSAFE),
        (migration({"predict": SAFE}, asked=("predict",), lost=True), True, SAFE),
        (migration({"predict": SAFE}, signatures=(MAIN_SIGNATURE, "embed")), True, UNSAFE),
        (
            migration({"predict": SAFE}, ("predict",), signatures=(MAIN_SIGNATURE, "embed")),
            True,
            SAFE,
        ),
    ],
)
def test_a_file_needs_its_predictions_proven_and_exit_0_needs_every_use(found, is_written, answer):
    assert (found.proven, found.answer) == (is_written, answer)


@pytest.mark.parametrize(
    ("right", "found", "differs"),
    [
        ([1.0, 0.0], [1.0005, 1e-5], False),
        ([1.0, 0.0], [1.01, 0.0], True),
        ([np.nan, np.inf], [np.nan, np.inf], False),
        ([1.0, 2.0], [np.nan, 2.0], True),
        ([np.inf, 2.0], [3.0, 2.0], True),
        ([1.0], [1.0, 1.0], True),
        ([7, 9], [8, 9], True),
    ],
)
def test_a_layer_is_blamed_for_more_than_rounding(right, found, differs):
    assert bool(how_it_differs(np.array(right), np.array(found), 1e-3)) == differs
