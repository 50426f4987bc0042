"""Other spellings of a name count exactly where the file system under the test accepts them."""

import os

import pytest

from tests.rig.chat import Chat, Project

COMPOSED, DECOMPOSED = "caf\u00e9", "cafe\u0301"


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path.resolve(), f"Shop {COMPOSED}")


@pytest.fixture(params=[f"shop {COMPOSED}", f"Shop {DECOMPOSED}"], ids=["case", "form"])
def respelt(request, project):
    """The project's folder by another name: the project itself, or else a second one."""
    folder = project.root.with_name(request.param)
    (folder / ".git").mkdir(parents=True, exist_ok=True)
    return folder


@pytest.mark.parametrize(
    ("glob", "stored", "touched"),
    [("db", "db", "DB"), ("DB", "db", "db"), (COMPOSED, DECOMPOSED, DECOMPOSED)],
)
def test_a_glob_matches_another_spelling(project, glob, stored, touched):
    project.write(f"{stored}/a.sql", "")
    is_same = all((project.root / name).exists() for name in (glob, touched))
    project.rule("db.md", "Reversible.", paths=f"{glob}/**")
    project.rule("edit.md", "Ask first.", before=f"Edit({glob}/*.sql)")
    chat = project.start_chat()
    assert ("Reversible." in chat.read(f"{touched}/a.sql").to_model) is is_same
    held = chat.before("Edit", file_path=str(project.root / touched / "a.sql")).held
    assert ("Ask first." in held) is is_same


def test_a_path_may_spell_the_project_differently(project, respelt):
    project.rule("db.md", "Reversible.", paths="db/**")
    sent = project.start_chat().tool("Read", file_path=str(respelt / "db/a.sql")).to_model
    assert ("Reversible." in sent) is respelt.samefile(project.root)


def test_a_subfolders_rules_are_found_once(project):
    project.write("api/CLAUDE.md", "Version every route.")
    chat = project.start_chat()
    chat.read("API/a.py"), chat.read("api/a.py"), chat.read("Api/a.py")
    sent = chat.prompt("refresh context").to_model
    assert sent.count("Version every route.") == 1
    assert "api/CLAUDE.md" in sent


def test_two_spellings_share_pins_and_conversations(project, respelt):
    is_same = respelt.samefile(project.root)
    chat = Chat(project, respelt)
    chat.start("startup")
    chat.prompt("remember: deploy on Tuesdays")
    assert (chat.session in project.cli("status", "--json").stdout) is is_same
    assert ("deploy on Tuesdays" in project.start_chat().opening.to_model) is is_same


def ways_to_write(path):
    plain = str(path)
    if os.name != "nt":
        return [plain, f"{path.parent}//./{path.name}"]
    drive, rest = plain[0], path.as_posix()[2:]
    return [plain, f"{drive.lower()}:{rest}", f"/{drive.lower()}{rest}", f"\\\\?\\{plain}"]


def test_the_project_and_its_files_are_known_however_the_system_writes_them(project):
    project.rule("db.md", "Reversible.", paths="db/**")
    files = ways_to_write(project.root / "db" / "a.sql")
    for folder, file in zip(ways_to_write(project.root), reversed(files)):
        chat = Chat(project, folder)
        chat.cwd = project.root
        chat.start("startup")
        assert "Reversible." in chat.tool("Read", file_path=file).to_model, (folder, file)


@pytest.mark.parametrize("named", ["db\\a.sql", ".\\db\\a.sql:12", "`db\\a.sql`,"])
def test_a_prompt_may_name_a_file_with_backslashes(project, named):
    project.rule("db.md", "Reversible.", paths="db/*.sql")
    assert "Reversible." in project.start_chat().prompt(f"look at {named} please").to_model
