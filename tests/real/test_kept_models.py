"""Models that need something beside their file: classes, Hub, a pickle or custom ops."""

import pytest
from support import checked, export, tfmatrix

MOVE = ("--baseline", "2.15.1", "--tf", "2.22.0")


def written(tmp_path, function, *packages, release="2.15.1", **params):
    needs = {"packages": list(packages)} if packages else None
    model = {function: (function, params)}
    return export(tmp_path / "made", release, needs, "keras_kinds.py", **model) / function


@pytest.mark.long
def test_imported_classes_and_a_checkpoint_from_a_gpu_are_checked(tmp_path):
    models = {name: (name, {}) for name in ("with_classes", "on_a_gpu")}
    made = export(tmp_path / "made", "2.15.1", source="keras_kinds.py", **models)
    for paths, module in (([made], "keras_layers.py"), ([made / "with_classes"], "reexports.py")):
        done = tfmatrix(
            tmp_path, "check", *paths, *MOVE, "--import", made / "with_classes" / module
        )
        assert done.code == 0, done


@pytest.mark.long
def test_a_hub_layer_brings_its_package(tmp_path):
    place = tmp_path / "made" / "hub_files"
    made = written(tmp_path, "hub_files", "tensorflow-hub", to_be=str(place))
    for name, allowed in (("relative.h5", "encoder"), ("absolute.h5", f"{place}-encoder")):
        out = ("--out", tmp_path / "results" / "latest")
        done = tfmatrix(made, "check", name, *MOVE, *out)
        assert (done.code, "--allow" in done.out) == (3, True), done
        done, models = checked(made, name, *MOVE, "--allow", allowed)
        assert (models[name]["answer"], models[name]["remedy"]["answer"]) == ("unsafe", "safe"), (
            done
        )


@pytest.mark.long
def test_mlflows_custom_objects_are_unpickled_only_in_a_confined_job(tmp_path):
    made = written(tmp_path, "mlflow_folder", "cloudpickle")
    done = tfmatrix(tmp_path, "check", made, "--tf", "2.15.0,2.22.0")
    keras_2, keras_3 = done.matrix["check"]["models"]
    assert (keras_2["answer"], keras_3["answer"]) == ("safe", "unsafe"), done
    assert "No module named 'keras.src.engine'" in keras_3["reasons"][0]["message"]
    done = tfmatrix(tmp_path, "check", made, "--tf", "2.22.0", "--no-sandbox")
    assert (done.code, "only in a confined job" in " ".join(done.out.split())) == (3, True), done


@pytest.mark.long
def test_a_forest_moves_to_the_package_that_succeeds_its_own(tmp_path):
    made = written(tmp_path, "forest", "tensorflow-decision-forests==1.8.1")
    done, models = checked(tmp_path, made, "--tf", "2.21.0", "--use", "serve")
    assert models["forest"]["answer"] == "safe", done
    assert any("ydf-tf" in one["packages"] for one in done.matrix["environments"].values())


@pytest.mark.long
def test_the_custom_ops_of_a_tflite_file_are_registered(tmp_path):
    made = written(tmp_path, "text_ops_in_tflite", "tensorflow-text==2.15.*")
    (tmp_path / "rows.csv").write_text("x\nhello aa\nthe b\n")
    done, models = checked(tmp_path, made, "--tf", "2.16.2", "--inputs", "rows.csv")
    assert models["text.tflite"]["answer"] == "safe", done
