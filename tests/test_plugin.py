"""The plugin's own files."""

import json

from context_refresh import __version__
from tests.rig.chat import PLUGIN


def test_the_manifests_agree_with_each_other_and_the_package():
    root, inner = (
        (PLUGIN / f"{folder}/plugin.json").read_text() for folder in (".", ".claude-plugin")
    )
    assert root == inner
    assert json.loads(root)["version"] == __version__


def test_the_core_rules_are_short():
    files = list((PLUGIN / "context").iterdir())
    assert len(files) == 4
    assert sum(len(file.read_text(encoding="utf-8")) for file in files) <= 2500
