import os
import subprocess

import pytest
from hypothesis import settings

from tests.rig.chat import PLUGIN, Project
from tests.rig.claude import Host

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture
def project(tmp_path, request):
    """Its hooks run in this process, unless the test or TEST_REAL_HOOKS asks for real ones."""
    is_real = request.node.get_closest_marker("real_hooks") or os.environ.get("TEST_REAL_HOOKS")
    return Project(tmp_path.resolve(), in_process=not is_real)


@pytest.fixture
def claude(project):
    """The real Claude Code in the project. It starts at the first `say`."""
    subprocess.run(["git", "init", "-q"], cwd=project.root, env=project.env, check=True)
    kept = {name: value for name, value in project.env.items() if name.startswith("CONTEXT_")}
    with Host(PLUGIN, project.root, env=kept) as host:
        yield host


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "claude" in item.fixturenames:
            item.add_marker("host")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped:  # a test that can't run here must say so loudly
        report.outcome = "failed"
    return report
