"""The ledger on one short branch. `nox -s ground_truth` has the long searches and a local wheel."""

import json

from support import tfmatrix

CASE = "signatures/input_order"


def test_the_signature_fix_landed_between_two_candidates(tmp_path):
    arguments = (CASE, "--tf", "2.8.0rc0..2.8.0rc1", "--json", "--jobs", "1")
    done = tfmatrix(tmp_path, "backports", *arguments)
    (entry,) = json.loads(done.out)["entries"]
    assert (done.code, entry["status"], entry["first_fixed"]) == (0, "landed", "2.8.0rc1"), done
    assert [seen["counts"] for seen in entry["measured"]] == [{"error": 8}, {"ok": 8}]

    # The rest is answered from the cache.
    claimed = tfmatrix(tmp_path, "backports", CASE, "--tf", "2.8.0rc0")
    assert claimed.code == 1
    assert "claimed but still failing" in claimed.out
    (boundary,) = json.loads(tfmatrix(tmp_path, "bisect", *arguments).out)["boundaries"]
    assert (boundary["before"], boundary["from"], boundary["to"]) == ("2.8.0rc0", "error", "ok")


def test_discovering_keeps_only_what_changes_within_a_branch(tmp_path):
    cases = ("signatures/input_order", "signatures/input_order_renamed")
    arguments = ("--discover", "--tf", "2.8.0rc0,2.8.0rc1", "--step", "resave", "--json")
    done = tfmatrix(tmp_path, "backports", *cases, *arguments)
    found = [
        (one["case"], one["last_bad"], one["first_fixed"])
        for one in json.loads(done.out)["entries"]
    ]
    assert (done.code, found) == (0, [(cases[0], "2.8.0rc0", "2.8.0rc1")])
    assert tfmatrix(tmp_path, "backports", "--discover").code == 2
