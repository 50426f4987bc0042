import pytest
from hypothesis import strategies as st

from context_refresh.parsers import command_line, shell


def commands(line):
    return command_line.commands(line, is_powershell=True)


def paths(line):
    return shell.paths(line, is_powershell=True)


@pytest.mark.parametrize(
    "line",
    [
        "cd .\\db\\; git commit",
        'cd "C:\\my db\\"; git commit',
        "ls && git commit || exit 1",
        "'message' | git commit",
        "ls |\r\n  git commit &",
        "git `\r\n  commit # now",
        "git com`mit",
        "<# it's\n#> git commit",
        "$r = git commit",
        "$r=git commit 2>&1",
        "[string[]]$a, $b.c['d'] +=\n git commit",
        "$env:A = 'b'; git commit *> $null",
        "$(git commit)",
        "@(git commit).Count",
        "Write-Host (git commit).Trim()",
        'echo "made: $(git commit) today"',
        '@"\nmade: $(git commit)\n"@',
        "@'\nit's\n'@ | git commit",
        "echo @'\r\n'@; git commit",
        'echo \'it\'\'s\' "a""b`""; git commit',
        "echo “it's”; git commit",
        "echo a#b ${it's}; git commit",
        "@{ a = 1; b = git commit }",
        "& { git commit }",
        "1..3 | %{git commit}",
        "if ($?) { git commit } else { ls }",
        "If(-not (git commit)){exit 1}",
        "if ($a) { ls }\nelseif ($b) { ls } git commit",
        "foreach ($line in git commit) { $line }",
        ":outer while ($true) { git commit; break outer }",
        "switch ($a)\n{ b { ls } default { git commit } }",
        "try { git commit } catch [Exception] { throw }",
        "function f($a = 1) { param([Parameter(Mandatory)]$b) return git commit }",
        "& git commit",
        "& 'C:\\Program Files\\Git\\bin\\git.exe' commit",
        '. "$env:ProgramFiles\\Git\\git.exe" commit',
        "GIT.EXE commit",
        ".\\git.cmd commit",
        "git.ps1 commit",
        "git -C .\\db --no-pager commit",
        "git --% commit",
        "pwsh -NoProfile -ExecutionPolicy Bypass -Command 'ls; git commit'",
        "pwsh -c { git commit }",
        "PowerShell.exe git commit",
        'cmd /d /C "cd /d db && call git.bat commit 2>nul"',
        "cmd.exe /c git commit",
        "bash -lc 'A=1 git commit'",
        "iex 'git commit'",
        "Start-Process -Wait -FilePath git -ArgumentList 'commit'",
    ],
)
def test_a_command_is_seen_through_what_surrounds_it(line):
    assert commands(line).count(["git", "commit"]) == 1


@pytest.mark.parametrize(
    "line",
    [
        "echo 'git commit'",
        "'git' + ' commit'",
        "$a = 'git'",
        '"a; git commit"',
        "echo 'it''s; git commit'",
        'echo "a`"; git commit"',
        'echo "a""; git commit"',
        "echo ‘a; git commit’",
        'echo \'$(git commit)\' "`$(git commit)" "(git commit)"',
        "echo a`; git commit",
        "echo a `\n git commit",
        "echo a,\n git commit",
        "ls # ; git commit",
        "<#\ngit commit\n#>",
        "@'\nit's '@\ngit commit\n$(git commit)\n'@",
        '@"\na " b\ngit commit\n"@',
        "@{ git = 1 }",
        "switch ($a) { git { 1 } }",
        "[git]::commit()",
        "[Flags()] enum Tools { git = 1 }",
        "function git { }",
        "Get-Command git",
        "npm --% run ; git commit",
        "pwsh -File a.ps1 -c 'git commit'",
        "cmd /c echo 'a & git commit'",
        "cmd /c 'echo a ^& git commit'",
        "Start-Process node -ArgumentList 'a & git commit'",
    ],
)
def test_text_is_not_a_command(line):
    assert [words for words in commands(line) if words[0] == "git"] == []


@pytest.mark.parametrize("line", ["powershell.exe -c '$r = git commit'", "cmd //c 'git commit'"])
def test_a_posix_shell_can_start_a_windows_one(line):
    assert command_line.commands(line)[0] == ["git", "commit"]


def test_quoted_words_come_back_as_they_were(for_all):
    def verbatim(word):
        return "'" + word.replace("'", "''") + "'"

    def expanding(word):
        return '"' + word.replace("`", "``").replace("$", "`$").replace('"', '""') + '"'

    def come_back(arguments, operator, quote):
        line = operator.join(" ".join(["run", *map(quote, words)]) for words in arguments)
        expected = [["run", *words] for words in arguments]
        assert commands(line) == expected
        assert commands(f"pwsh -Command {quote(line)}")[:-1] == expected

    words = st.lists(st.text("a é'\"\\$`(){}@,;&|<>#\n", max_size=6), max_size=3)
    operators = st.sampled_from([";", " && ", "|", "\n"])
    quotes = st.sampled_from([verbatim, expanding])
    for_all(come_back, st.lists(words, max_size=3), operators, quotes)


@pytest.mark.parametrize(
    ("pattern", "line", "expected"),
    [
        ("npm publish*", "NPM.cmd publish", True),
        ("deploy.ps1 *", ".\\scripts\\Deploy.ps1 prod", True),
        ("MSBuild *", "msbuild a.sln", True),
        ("git branch -D*", "git branch -d a", False),
        ("Remove-Item *-Recurse*", "del a -recurse", True),
        ("rm *", "Remove-Item a, b", True),
        ("rm *", ".\\del.exe a", False),
        ("Invoke-Expression*", "iex 'ls'", True),
        ("irm * | iex", "IRM example.com | iex", True),
    ],
)
def test_a_pattern_follows_powershells_names(pattern, line, expected):
    assert bool(command_line.CommandLine(line, is_powershell=True).places(pattern)) is expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Get-Content db\\a.sql", ["db/a.sql"]),
        ("gc -Raw -Encoding utf8 -LiteralPath '.\\my db\\a,b.sql'", ["my db/a,b.sql"]),
        ("cat -Tail 5 a.sql, b.sql ,c.sql", ["a.sql", "b.sql", "c.sql"]),
        ("rm -r -fo -Path:a.sql", ["a.sql"]),
        ("Set-Content a.txt, b.txt 'db/a.sql'", ["a.txt", "b.txt"]),
        ("Set-Content -Value db/a.sql a.txt", ["a.txt"]),
        ("Select-String a.py src\\b.py", ["src/b.py"]),
        ("sls -Pattern a.py src", ["src"]),
        ("Copy-Item a.sql -Dest ..\\b.sql", ["a.sql", "../b.sql"]),
        ("New-Item -Path db -Name a.sql -Type File", ["db/a.sql"]),
        ("iwr https://example.com/a.py -OutFile b.py", ["b.py"]),
        ("Write-Host a.py; echo b.py > c.py 2>$null; 'd.py' >> e\\f.py", ["c.py", "e/f.py"]),
        ("Get-Item Env:PATH, $file, C:\\a.py", ["C:/a.py"]),
        ("[IO.File]::ReadAllText('db\\a.sql')", ["db/a.sql"]),
        (".\\scripts\\test.ps1 tests\\a.py", ["scripts/test.ps1", "tests/a.py"]),
        ("Git.exe -C web commit -m a.py src\\b.ts", ["web/src/b.ts"]),
        ("rg 'a\\.py' src\\", ["src"]),
        ("Set-Location -Path .\\a\\; sl b; cat c, ..\\d", ["a", "a/b", "a/b/c", "a/d"]),
        ("if ($a) { cd a }; cat b", ["a", "a/b"]),
        ("Push-Location a; cat b; Pop-Location; cat c", ["a", "a/b", "c"]),
        ("pwsh -c 'cd a; cat b'; cat c", ["a", "a/b", "c"]),
        ("cmd /c 'cd /d a & del /q b'", ["a", "a/b"]),
        ("cd a; cd $env:TEMP; cat b", ["a", "b"]),
    ],
)
def test_paths_are_the_words_that_may_name_files(line, expected):
    assert paths(line) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("(gc a) -replace 'b', 'c' | Set-Content a", True),
        ("'b' | out-file a", True),
        ("'b' > a", True),
        ("del a", True),
        ("[System.IO.File]::WriteAllText('a', $text)", True),
        ("cmd /c 'echo b> a'", True),
        ("sed.exe -i s/b/c/ a", True),
        ("gc a > $null 2>&1", False),
        ("cmd /c 'type a >NUL 2>&1'", False),
        ("sls '>' a; echo 'Remove-Item a'", False),
        ("Remove-Item a -WhatIf", False),
        ("gc a | tee -Variable b", False),
        ("New-Item -ItemType Directory a", False),
    ],
)
def test_an_edit_is_told_from_a_look(line, expected):
    assert shell.changed_paths(line, is_powershell=True) == (["a"] if expected else [])


@pytest.mark.parametrize(
    "piece",
    ["(", '"$(', "@{", "[", "`", "iex ", "a;", "$a=", "<#", "${", "@' ", "cd a;", "1", ", ", "a "],
)
def test_a_huge_line_keeps_what_comes_first(piece):
    line = "cat a.py; " + piece * (2**20 // len(piece))
    assert commands(line)[0] == ["cat", "a.py"]
    assert paths(line)[0] == "a.py"


def test_inner_shells_share_one_limit():
    assert 4000 < commands(f"cmd /c '{'a&' * 4000}';" * 100).count(["a"]) < 40_000
