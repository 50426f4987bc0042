import pytest

from context_refresh.disk import pathnames
from context_refresh.hosts import defaults


@pytest.fixture(autouse=True)
def windows(monkeypatch):
    monkeypatch.setattr(pathnames, "WINDOWS", True)


@pytest.mark.parametrize(
    ("path", "start", "expected"),
    [
        ("db\\a.sql", "c:\\shop", "C:/shop/db/a.sql"),
        ("..\\db\\", "/c/shop/api", "C:/shop/db"),
        ("/d/db", "C:/shop", "D:/db"),
        ("/d", "C:/shop", "D:/"),
        ("\\d\\a.sql", "C:/shop", "C:/d/a.sql"),
        ("\\\\?\\c:\\shop", "D:/", "C:/shop"),
        ("db", "\\\\?\\C:\\", "C:/db"),
        ("\\\\?\\UNC\\nas\\team\\shop", "C:/", "//nas/team/shop"),
        ("..", "\\\\nas\\team\\shop", "//nas/team"),
    ],
)
def test_a_path_has_one_form(path, start, expected):
    assert pathnames.absolute(path, start) == expected


@pytest.mark.parametrize(
    "steps", [["C:/a/b", "C:/a", "C:/"], ["C:/"], ["//nas/team/a", "//nas/team"]]
)
def test_the_way_up_ends_with_the_drive_or_the_share(steps):
    assert pathnames.upward(steps[0]) == steps


def test_a_file_is_within_a_drives_root():
    root = pathnames.absolute("x:\\")
    assert pathnames.within(f"{root}/.claude/a.md", root) == ".claude/a.md"


def test_another_hosts_shell_is_powershell():
    assert defaults.tool_call("Bash", {"command": "ls"}).is_powershell
