"""The long stories, found again by running. `nox -s ground_truth`; about half an hour when cold."""

import json

from support import ROOT, tfmatrix
from tfmatrix.results.ledger import read_ledger


def test_the_signature_fix_reached_four_branches(tmp_path):
    done = tfmatrix(tmp_path, "backports", "signatures/input_order", "--tf", "2.3..2.9", "--json")
    found = [
        (e["branch"], e["first_bad"], e["first_fixed"], e["status"])
        for e in json.loads(done.out)["entries"]
    ]
    assert found == [
        ("2.3", None, None, "never_affected"),
        ("2.4", "2.4.0", None, "flaky"),
        ("2.5", "2.5.0", "2.5.3", "landed"),
        ("2.6", "2.6.0rc0", "2.6.3", "landed"),
        ("2.7", "2.7.0rc0", "2.7.1", "landed"),
        ("2.8", "2.8.0rc0", "2.8.0rc1", "landed"),
        ("2.9", None, None, "never_affected"),
    ]
    stored, published = (
        [
            e.sides
            for e in read_ledger(root / "results" / "backports.json").entries
            if e.case == "signatures/input_order"
        ]
        for root in (tmp_path, ROOT)
    )
    assert stored == published


def test_the_text_encoder_aborts_from_2_7_to_2_10(tmp_path):
    done = tfmatrix(tmp_path, "bisect", "xla/text_encoder", "--tf", "2.6..2.12", "--json")
    assert [
        (b["before"], b["after"], b["from"], b["to"]) for b in json.loads(done.out)["boundaries"]
    ] == [
        ("2.6.5", "2.7.0rc0", "error", "crash"),
        ("2.10.1", "2.11.0rc0", "crash", "error"),
    ]


def test_tensorflow_1_15_writes_and_reads(tmp_path):
    arguments = ("--writer", "1.15.5", "--tf", "1.15.5,2.22.0", "--steps", "load")
    done = tfmatrix(tmp_path, "run", "signatures/input_order", *arguments)
    assert [cell["verdict"] for cell in done.matrix["cells"]] == ["pass", "pass"], done
