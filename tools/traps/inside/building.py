"""Build traps and their twins, each with a witness file that `check` is never given."""

import itertools
import json
from pathlib import Path

import layer_places
import number_places
import numpy as np
import op_places
import quantized
import tensorflow as tf
from choosing import choose, combinations
from differences import DIFFERENCES
from formats import FORMATS
from kit import Kit

#: One pair in so many also has a healthy quantized file.
_QUANTIZED_EVERY = 10


def build_pair(root, seed, pair, chosen):
    """Save a trap and its twin. Return their descriptions, and the twin with its witness."""
    (difference, place, kind), built = chosen, []
    about = {"pair": pair, "difference": difference.name, "place": place.name}
    for faulty in (True, False):
        tf.keras.backend.clear_session()
        tf.keras.utils.set_random_seed((seed + pair) % 2**32)
        entry = _entry(about, kind.name, difference.step, faulty)
        kit = Kit([seed, pair], difference, faulty)
        model, witness = kind.function(place.function, kit, _folder(root, entry))
        _write_witness(root, entry, model, witness)
        built.append(entry)
    return built, model, witness


def build(root, seed, start, stop):
    """Build a slice of the pairs that the seed gives, and describe each model."""
    places = op_places.PLACES + number_places.PLACES + layer_places.PLACES
    possible = combinations(DIFFERENCES, places, FORMATS)
    built = []
    for pair, chosen in itertools.islice(enumerate(choose(possible, seed)), start, stop):
        both, model, witness = build_pair(root, seed, pair, chosen)
        built += both
        difference, place, _ = chosen
        about = {"pair": pair, "difference": difference.name, "place": place.name}
        if difference.step == "tflite":
            built += _converted_twin(root, about, model, witness["path"])
        if pair % _QUANTIZED_EVERY == _QUANTIZED_EVERY - 1:
            mode = quantized.MODES[pair // _QUANTIZED_EVERY % len(quantized.MODES)]
            about = {"pair": pair, "difference": "none", "place": mode}
            built.append(
                _tflite_twin(root, about, "quantized", *quantized.converted([seed, pair], mode))
            )
    return built


def _entry(about, kind, step, faulty):
    words = [f"{about['pair']:04}", about["difference"], about["place"], kind]
    name = "-".join([*words, "trap" if faulty else "twin"])
    return {**about, "name": name, "format": kind, "step": step, "faulty": faulty}


def _folder(root, entry):
    folder = root / "built" / entry["name"]
    folder.mkdir(parents=True)
    return folder


def _converted_twin(root, about, model, saved):
    """Add a healthy TFLite file. No difference between the two interpreters is known."""
    try:
        content = tf.lite.TFLiteConverter.from_saved_model(str(saved)).convert()
    except Exception:
        return []  # The truth drops the pair, and gives the converter's message.
    return [_tflite_twin(root, about, "tflite", content, model)]


def _tflite_twin(root, about, kind, content, model):
    entry = _entry(about, kind, "", faulty=False)
    path = _folder(root, entry) / "model.tflite"
    path.write_bytes(content)
    _write_witness(root, entry, model, {"loader": "tflite", "path": path})
    return entry


def _write_witness(root, entry, model, witness):
    calls = [
        {"signature": signature, "inputs": {k: _literal(v) for k, v in inputs.items()}}
        for signature, inputs in model.calls
    ]
    path = str(witness["path"].relative_to(root / "built"))
    file = root / "witnesses" / f"{entry['name']}.json"
    file.parent.mkdir(exist_ok=True)
    about = {"path": path, "step": entry["step"], "calls": calls, "by_column": model.by_column}
    file.write_text(json.dumps({**witness, **about}))


def _literal(value):
    return {"dtype": value.dtype.str, "values": np.asarray(value).tolist()}


def answer(path, root, move, seed, start, stop):
    """Serve `tools.asking`, which takes its answer from where a model would be."""
    built = build(Path(root), int(seed), int(start), int(stop))
    Path(path).mkdir(exist_ok=True)
    Path(path, "saved_model.pb").write_text(json.dumps(built))
