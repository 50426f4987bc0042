"""Which of a program's arguments are files that it writes, moves or deletes.

A call may be held for these, so whatever could be a file that is only read is left out.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

_TARGET = "-t --target-directory"
# Options whose value may be the next word.
_WITH_VALUE = {
    **dict.fromkeys(("cp", "ln", "mv"), f"{_TARGET} -S --suffix"),
    **dict.fromkeys(("sed", "gsed"), "-e -f -l --expression --file --line-length"),
    "git checkout": "-b -B --orphan --conflict --pathspec-from-file",
    "git restore": "-s --source --conflict --pathspec-from-file",
    "git rm": "--pathspec-from-file",
    "install": f"{_TARGET} -g -m -o -S --group --mode --owner --suffix",
    "patch": """-B -d -D -F -i -o -p -r -V -Y -z --directory --input --output --prefix
        --reject-file --strip --suffix""",
    "perl": "-e -E -I",
    "rsync": """-B -e -f -M -T --backup-dir --bwlimit --chmod --chown --compare-dest --copy-dest
        --exclude --exclude-from --files-from --filter --include --include-from --link-dest
        --log-file --max-size --min-size --partial-dir --password-file --port --rsh --rsync-path
        --suffix --temp-dir --timeout""",
    "touch": "-d -r -t --date --reference --time",
    "truncate": "-r -s --reference --size",
}
# Options whose value, if there is one, is the rest of the same word.
_WITH_ATTACHED_VALUE = {"sed": "-i", "gsed": "-i", "perl": "-C -d -D -F -i -m -M -V -x"}
# Options with which no file in the working tree changes.
_HARMLESS = {
    "git mv": "-n",
    "git rm": "-n --cached",
    "install": "-d --directory",
    "patch": "-C --check",
    "rsync": "-n --list-only",
}
_HARMLESS_EVERYWHERE = "--dry-run --help --version"


class _Arguments(NamedTuple):
    options: dict[str, str]
    operands: list[str]
    dashes_at: int | None  # the number of operands before `--`

    def has(self, names: str) -> bool:
        return any(name in self.options for name in names.split())

    def value(self, names: str) -> str | None:
        return next((self.options[name] for name in names.split() if name in self.options), None)


def changed_by(program: str, words: list[str]) -> list[str]:
    """Return the paths as they are written. For git, the program is `git rm` and the like."""
    if program not in _READERS:
        return []
    given = _split(program, words)
    if given.has(f"{_HARMLESS_EVERYWHERE} {_HARMLESS.get(program, '')}"):
        return []
    # A leading colon is git's mark for a pattern, which may be one that excludes.
    return [path for path in _READERS[program](given) if not path.startswith(":")]


def _split(program: str, words: list[str]) -> _Arguments:
    with_value = _WITH_VALUE.get(program, "").split()
    with_attached = _WITH_ATTACHED_VALUE.get(program, "").split()
    options: dict[str, str] = {}
    operands: list[str] = []
    rest = iter(words)
    for word in rest:
        if word == "--":
            return _Arguments(options, [*operands, *rest], len(operands))
        if word.startswith("--"):
            name, equals, value = word.partition("=")
            options[name] = next(rest, "") if name in with_value and not equals else value
        elif word.startswith("-") and word != "-":
            for end, letter in enumerate(word[1:], 2):
                name = f"-{letter}"
                options[name] = ""
                if name in with_value or name in with_attached:
                    options[name] = word[end:] or (next(rest, "") if name in with_value else "")
                    break
        else:
            operands.append(word)
            if program == "perl":  # later options are the script's own
                operands.extend(rest)
    return _Arguments(options, operands, None)


def _operands(given: _Arguments) -> list[str]:
    return given.operands


def _copied(given: _Arguments) -> list[str]:
    if (folder := given.value(_TARGET)) is not None:
        return _inside(folder, given.operands)
    if given.has("-T --no-target-directory"):
        return given.operands[1:2]
    return _destinations(given.operands)


def _destinations(operands: list[str]) -> list[str]:
    """Return where the last operand puts the others."""
    if len(operands) < 2:
        return []
    *sources, destination = operands
    name = destination.rpartition("/")[2]
    if len(sources) > 1 or name in ("", ".", ".."):
        return _inside(destination, sources)
    # Only the disk knows whether this is a folder. A name with an extension seldom is.
    return [destination] if "." in name[1:] else [destination, *_inside(destination, sources)]


def _inside(folder: str, sources: list[str]) -> list[str]:
    if folder in ("", "{}"):  # xargs fills in the braces
        return []
    names = [source.rstrip("/").rpartition("/")[2] for source in sources]
    return [folder if "$" in name else f"{folder}/{name}" for name in names]


def _moved(given: _Arguments) -> list[str]:
    sources = given.operands if given.has(_TARGET) else given.operands[:-1]
    return [*sources, *_copied(given)]


def _linked(given: _Arguments) -> list[str]:
    if len(given.operands) == 1 and not given.has(_TARGET):
        return _inside(".", given.operands)
    return _copied(given)


def _synced(given: _Arguments) -> list[str]:
    sources = given.operands[:-1]
    # A source that ends in a slash stands for what is in it.
    contents = [f"{source}." if source.endswith("/") else source for source in sources]
    found = _destinations(contents + given.operands[-1:])
    if given.has("--remove-source-files"):
        found += sources
    return [path for path in found if ":" not in path.partition("/")[0][2:]]  # host:path


def _edited_in_place(given: _Arguments, script_options: str) -> list[str]:
    if not given.has("-i --in-place"):
        return []
    operands = list(filter(None, given.operands))  # BSD sed writes -i ''
    return operands if given.has(script_options) else operands[1:]


def _patched(given: _Arguments) -> list[str]:
    if given.has("-d --directory"):
        return []
    output = given.value("-o --output")
    return given.operands[:1] if output is None else [output]


def _dd_output(given: _Arguments) -> list[str]:
    return [word.removeprefix("of=") for word in given.operands if word.startswith("of=")]


def _checked_out(given: _Arguments) -> list[str]:
    if given.dashes_at is not None:
        return given.operands[given.dashes_at :]
    # The first operand may be a branch, whose name can look like a path.
    return given.operands if given.has("--ours --theirs") else given.operands[1:]


def _restored(given: _Arguments) -> list[str]:
    is_index_only = given.has("-S --staged") and not given.has("-W --worktree")
    return [] if is_index_only else given.operands


_READERS: dict[str, Callable[[_Arguments], list[str]]] = {
    **dict.fromkeys(("git rm", "rm", "tee", "touch", "truncate", "unlink"), _operands),
    **dict.fromkeys(("cp", "install"), _copied),
    **dict.fromkeys(("git mv", "mv"), _moved),
    **dict.fromkeys(
        ("sed", "gsed"), lambda given: _edited_in_place(given, "-e -f --expression --file")
    ),
    "dd": _dd_output,
    "git checkout": _checked_out,
    "git restore": _restored,
    "ln": _linked,
    "patch": _patched,
    "perl": lambda given: _edited_in_place(given, "-e -E"),
    "rsync": _synced,
}
