"""Each rule of `migrate`, on a generated model that needs it, and as a plain script judges that."""

import ast
import re

import pytest
from support import ROOT

from tools.migrations.running import applications, generated

RULES = ROOT / "harness" / "tfmatrix" / "worker" / "migration"
#: Each model holds the generator's next part. Each part comes twice, since a model proves nothing
#: if no generated input reaches one of its branches.
COUNT = 330
#: These need a compiled model or another release, and tests/real/test_migrate.py has them.
ELSEWHERE = {"causal", "unquantized"}


def _layer_rules():
    return sorted(
        {*re.findall(r'Rule\(\s*"(\w+)"', (RULES / "layer_rules.py").read_text())} - ELSEWHERE
    )


def _op_rules():
    """The host has no Keras, so the table is read and not imported."""
    module = ast.parse((RULES / "op_rules.py").read_text())
    (table,) = (
        n.value for n in module.body if isinstance(n, ast.AnnAssign) and n.target.id == "RULES"
    )
    texts = (
        (key or value.args[0]).value for key, value in zip(table.keys, table.values, strict=True)
    )
    return [f"op_{word.partition(':')[0]}" for text in texts for word in text.split()]


@pytest.fixture(scope="module")
def results(folder):
    return generated(folder, 0, COUNT, "--use", "predict")


def test_nearly_all_migrate_and_none_is_wrong(results):
    assert [one.said["model"] for one in results if one.is_wrong] == []
    assert sum(one.drift is not None for one in results) >= 0.95 * COUNT


@pytest.mark.parametrize("rule", [*_layer_rules(), *_op_rules()])
def test_a_rule_gives_the_same_answers(results, rule):
    used = [one for one in results if any(c["rule"] == rule for c in one.said["changes"])]
    assert any(one.drift is not None and not one.is_wrong for one in used)


def test_each_family_of_applications_migrates(tmp_path):
    found = applications(tmp_path)
    assert [one.said["model"] for one in found if one.drift is None or one.is_wrong] == []
    assert len(found) == 17
