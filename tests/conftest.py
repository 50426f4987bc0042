import subprocess

import pytest

from tests.rig.chat import PLUGIN, Project
from tests.rig.claude import Host


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path.resolve())


@pytest.fixture
def claude(project):
    """The real Claude Code in the project. It starts at the first `say`."""
    subprocess.run(["git", "init", "-q"], cwd=project.root, env=project.env, check=True)
    kept = {name: value for name, value in project.env.items() if name.startswith("CONTEXT_")}
    with Host(PLUGIN, project.root, env=kept) as host:
        yield host


def pytest_collection_modifyitems(items):
    for item in items:
        if "claude" in item.fixturenames:
            item.add_marker("host")
