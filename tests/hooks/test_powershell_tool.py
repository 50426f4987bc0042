import pytest


@pytest.mark.parametrize(
    ("pattern", "command", "is_held"),
    [
        ("Bash(git commit*)", "cd .\\db\\; $r = Git.exe commit -m x", True),
        ("Bash(git commit*)", "Write-Host 'it''s; git commit'", False),
        ("PowerShell(Remove-Item *)", "del .\\db", True),
        ("PowerShell(.\\scripts\\deploy.ps1:*)", "& '.\\scripts\\deploy.ps1'", True),
    ],
)
def test_a_rule_holds_a_powershell_command(project, pattern, command, is_held):
    project.rule("git.md", "Ask first.", before=pattern)
    held = project.start_chat().before("PowerShell", command=command).held
    assert ("Ask first." in held) is is_held


def test_a_pattern_for_powershell_holds_bash_too(project):
    project.rule("git.md", "Ask first.", before="PowerShell(git commit*)")
    assert "Ask first." in project.start_chat().before("Bash", command="git commit").held


def test_a_file_that_a_cmdlet_reads_brings_its_rule(project):
    project.rule("db.md", "Reversible.", paths="db/*.sql")
    chat = project.start_chat()
    assert chat.tool("PowerShell", command="Write-Host db\\a.sql").to_model == ""
    assert "Reversible." in chat.tool("PowerShell", command="sl db; Get-Content .\\a.sql").to_model


def test_restricted_edit_holds_a_cmdlet_that_writes(project):
    project.rule("db.md", "Reversible.", paths="db/**")
    project.configure(mode="restricted-edit")
    chat = project.start_chat()
    assert not chat.before("PowerShell", command="Get-Content db\\a.sql 2>$null").held
    assert not chat.before("PowerShell", command="Set-Content notes.txt 'db/a.sql'").held
    assert "Reversible." in chat.before("PowerShell", command="'x' | Out-File db\\a.sql").held
