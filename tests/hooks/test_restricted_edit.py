"""In restricted-edit mode, a command is held for the files it changes, not for those it reads."""

import pytest

CHANGES = [
    "cp /tmp/x db/a.sql",
    "cp a.sql db",
    "cp a.sql b.txt db/",
    "cp -vt db a.sql",
    "cp --target-directory=db a.sql",
    "cd db && cp ../a.sql .",
    "install -m 644 a.sql db",
    "ln -sf ../a.sql db/a.sql",
    "cd db; ln -s ../a.sql",
    "rsync -at a.sql db/ --exclude x",
    "rsync --remove-source-files db/a.sql /tmp",
    "mv db/a.sql /tmp/x",
    "mv a.sql db",
    "sudo rm -f -- db/*.sql",
    "touch db/a.sql",
    "truncate -s 0 db/a.sql",
    "echo x | tee -a db/a.sql",
    "sed -Ei.bak s/a/b/ db/a.sql",
    "sed -i '' -e s/a/b/ db/a.sql",
    "perl -0pi -e s/a/b/ db/a.sql",
    "patch db/a.sql fix.diff",
    "dd if=/dev/zero of=db/a.sql",
    "sh -c 'echo x >> db/a.sql'",
    "git checkout -- db/a.sql",
    "git checkout HEAD~1 -- db/a.sql",
    "git checkout main db/a.sql",
    "git checkout --theirs db/a.sql",
    "git -C db restore -s main a.sql",
    "git restore -SW db/a.sql",
    "git rm db/a.sql",
    "git mv db/a.sql old.txt",
    "(cd $DIR; ls); rm db/a.sql",
]
READS = [
    "cp db/a.sql /tmp/x",
    "cp db/a.sql /tmp/db/a.sql",
    "cp db/a.sql db/b.sql $OUT",
    "cp -t /tmp db/a.sql db/b.sql",
    "install db/a.sql /tmp -m 644",
    "ln -s db/a.sql",
    "rsync -a src/ /tmp/x --exclude db/a.sql",
    "rsync -an a.sql db/",
    "rsync a.sql host:db/",
    "cat db/a.sql > out.txt",
    "cat db/a.sql; rm out.txt",
    "tee out.txt < db/a.sql",
    "touch -r db/a.sql stamp",
    "truncate --reference db/a.sql out.txt",
    "sed -n -es/i/j/p db/a.sql",
    "sed -i -f db/a.sql out.txt",
    "perl -MList::Util -Ilib -ne print db/a.sql",
    "perl check.pl -i db/a.sql",
    "patch --dry-run db/a.sql fix.diff",
    "patch -o out.txt db/a.sql fix.diff",
    "dd if=db/a.sql of=/tmp/x",
    "[[ $name > db/a.sql ]]",
    "git checkout db/a.sql",
    "git checkout -b fix db/a.sql",
    "git checkout db/a.sql -- out.txt",
    "git restore --staged db/a.sql",
    "git restore . ':!db/a.sql'",
    "git rm --cached db/a.sql",
    "git mv -n db/a.sql old.txt",
    "git diff -- db/a.sql",
    "git --work-tree=/tmp/x checkout -- db/a.sql",
    "cd $(mktemp -d) && touch db/a.sql",
]
POWERSHELL_CHANGES = [
    r"Set-Content db\a.sql x",
    r"ac -Value x -LiteralPath db\a.sql",
    r"'x' > db\a.sql",
    r"del out.txt, db\a.sql",
    r"Remove-Item db\a.sql -WhatIf:$false",
    r"Move-Item db\a.sql C:\temp",
    r"mi a.sql -Destination db",
    r"Copy-Item a.sql .\db",
    r"gi a.sql | cpi -Destination db\a.sql",
    r"ni -Path db -Name a.sql",
    r"Rename-Item db\a.sql a.txt",
    r"ren db\a.txt -NewName a.sql",
    r"iwr $url -OutFile db\a.sql",
    r"git.exe checkout -- db\a.sql",
    r"cmd /c 'copy /y a.sql db'",
]
POWERSHELL_READS = [
    r"Copy-Item db\a.sql C:\temp\x",
    r"copy -Destination out.txt -Path db\a.sql",
    r"Copy-Item db\a.sql, db\b.sql",
    r"Copy-Item db\a.sql, db\b.sql Temp:\ ",
    r"cp db/a.sql db/b.sql /tmp",
    r"cp -t /tmp db/a.sql db/b.sql",
    r"gc db\a.sql | Out-File out.txt",
    r"Move-Item db\a.sql out.txt -WhatIf",
    r"New-Item link -ItemType SymbolicLink -Target db\a.sql",
    r"Compress-Archive -Path db\a.sql -DestinationPath out.zip",
    r"sl $env:TEMP; ni db\a.sql",
]


def holds(project, tool, command, paths='"**/db/*.sql"'):
    project.rule("db.md", "Reversible.", paths=paths)
    project.configure(mode="restricted-edit")
    return "Reversible." in project.start_chat().before(tool, command=command).held


@pytest.mark.parametrize("command", CHANGES + READS)
def test_a_command_is_held_for_what_it_changes(project, command):
    assert holds(project, "Bash", command) is (command in CHANGES)


@pytest.mark.parametrize("command", POWERSHELL_CHANGES + POWERSHELL_READS)
def test_a_cmdlet_is_held_for_what_it_changes(project, command):
    assert holds(project, "PowerShell", command) is (command in POWERSHELL_CHANGES)


def test_a_destination_with_an_extension_is_not_taken_for_a_folder(project):
    assert not holds(project, "Bash", "cp db/a.sql notes.txt", paths='"**/*.sql"')


def test_an_absolute_path_counts_wherever_the_command_runs(project):
    assert holds(project, "Bash", f"cd $DIR && rm '{project.root.as_posix()}/db/a.sql'")
