"""Finding the program among a command's words, behind the programs that only start it."""

from __future__ import annotations

from context_refresh.parsers.wildcards import wildcard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_MOST_LAYERS = 8
# These pass a command on as it is. With each, its options that take the next word as a value.
_WRAPPERS = {
    "builtin": "",
    "command": "",
    "env": "-u -C --unset --chdir",
    "exec": "-a",
    "nice": "-n --adjustment",
    "nohup": "",
    "stdbuf": "-i -o -e",
    "sudo": "-u -g -h -p -C -D -R -T -U --user --group --host --prompt --chdir",
    "time": "-f -o --format --output",
    "timeout": "-k -s --kill-after --signal",
    "xargs": "-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-procs",
}
_UV = """-p -w --python --with --with-editable --with-requirements --from --package --project
    --directory --extra --group --no-group --only-group --env-file --index --config-file"""
_NODE = "-p -w -C -F --package --workspace --prefix --dir --cwd --filter"
# These start a program from a project's environment: their subcommands, if any, and such options.
_RUNNERS = {
    "uv": ("run", _UV),
    "uvx": ("", _UV),
    "poetry": ("run", "-C -P --directory --project"),
    "pipenv": ("run", ""),
    "pdm": ("run", "-p --project --venv"),
    "npx": ("", _NODE),
    "bunx": ("", _NODE),
    "bun": ("x", _NODE),
    "npm": ("exec", _NODE),
    "pnpm": ("exec dlx", _NODE.replace("-w ", "")),
    "yarn": ("exec dlx", _NODE),
    "bundle": ("exec", ""),
    "rtk": ("", ""),
}
_INTERPRETERS = ("python", "py", "bash", "sh", "zsh", "node", "php", "ruby", "perl")
# These name a program or a script without starting it.
_ONLY_NAME_OTHERS = """echo printf git gh grep rg sed awk man which type command test [ cat head
    tail less wc ls cd rm cp mv mkdir touch chmod stat file diff for"""
_FETCH = frozenset(("install", "i", "add", "remove", "uninstall", "show", "-name"))
_MOST_GUESSED = 40


def program_in(words: list[str]) -> str:
    return words[0].rpartition("/")[2].removesuffix(".exe") if words else ""


def unwrapped(words: list[str]) -> list[str]:
    """Return the words less the variables and wrappers that open them."""
    start = _past_variables(words, 0)
    while inner := _past_wrapper(words, start):
        start = _past_variables(words, inner)
    return words[start:]


def layers(words: list[str]) -> Iterator[list[str]]:
    """Yield the command, and each one in it: `sudo uv run pytest`, `uv run pytest`, `pytest`."""
    for _ in range(_MOST_LAYERS):
        words = words[_past_variables(words, 0) :]
        if not words:
            return
        yield words
        if inner := _past_wrapper(words, 0):
            words = words[inner:]
        elif 0 < (inner := _past_runner(words)) < len(words):
            unversioned = words[inner].rpartition("/")[2].partition("@")[0]
            words = [unversioned, *words[inner + 1 :]]
        else:
            return
    yield unwrapped(words)


def essence_of(words: list[str]) -> list[str]:
    """Return what any spelling has: `pytest` of `uv run pytest`, `a.sh` of `sh a.sh`."""
    *_, words = [], *layers(words)
    is_script = words[1:] and not words[1].startswith(("-", "*"))
    if is_script and program_in(words).rstrip("0123456789.") in _INTERPRETERS:
        words = words[1:]
    return [program_in(words), *(word for word in words[1:] if word != "run" or not words[2:])]


def may_run(words: list[str], wanted: list[str]) -> bool:
    """Tell whether the wanted words come in order, with any others before and between them."""
    if program_in(words) in _ONLY_NAME_OTHERS.split():
        return False
    left = iter(" ".join(words[:_MOST_GUESSED]).split()[:_MOST_GUESSED])
    for word in left:
        if word in _FETCH:  # `pip install pytest` runs no test
            return False
        if program_in([word]) == wanted[0].rstrip("*"):
            return all(any(wildcard(own, it) for it in left) for own in wanted[1:])
    return False


def _past_variables(words: list[str], index: int) -> int:
    while index < len(words):
        name, equals, _ = words[index].partition("=")
        if not ((equals and name.removesuffix("+").isidentifier()) or words[index] in ("{", "!")):
            break
        index += 1
    return index


def _past_wrapper(words: list[str], index: int) -> int:
    """Return where the wrapped command starts; 0 if there is none."""
    program = program_in(words[index : index + 1])
    only_looks_up = program == "command" and words[index + 1 : index + 2] in (["-v"], ["-V"])
    if program not in _WRAPPERS or only_looks_up:
        return 0
    start = skip_options(words, index + 1, _WRAPPERS[program]) + (program == "timeout")
    return start if start < len(words) else 0


def _past_runner(words: list[str]) -> int:
    program = program_in([words[0].replace("\\", "/").lower()]).removesuffix(".cmd")
    if program.rstrip("0123456789.") in ("py", "python"):
        module = skip_options(words, 1, "-W -X")
        return module if words[module - 1] == "-m" else 0
    if program not in _RUNNERS:
        return 0
    subcommands, options = _RUNNERS[program]
    start = skip_options(words, 1, options)
    if not subcommands:
        return start
    is_running = "".join(words[start : start + 1]) in subcommands.split()
    return skip_options(words, start + 1, options) if is_running else 0


def skip_options(words: list[str], index: int, with_value: str) -> int:
    options = with_value.split()
    while index < len(words) and words[index].startswith("-"):
        index += 2 if is_one_of(words[index], options) else 1
    return min(index, len(words))


def is_one_of(word: str, options: list[str]) -> bool:
    """Say whether the word is one of the options, or short ones that end in one, as `-am` does."""
    return word in options or (len(word) <= 5 and word[1:].isalpha() and "-" + word[-1] in options)
