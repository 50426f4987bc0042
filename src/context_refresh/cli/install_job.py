"""Carrying out what a host's adapter says that installing takes."""

from __future__ import annotations

import shlex
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from context_refresh.cli import install_edits as edits
from context_refresh.cli import install_store as store
from context_refresh.cli.programs import direct_python, find_program, run_program
from context_refresh.cli.saving import save_like_before
from context_refresh.disk import pathnames
from context_refresh.setups.plan import (
    Edit,
    SetupError,
    Target,
    has_our_status_line,
    peek,
    peek_text,
    setup_for,
)
from context_refresh.setups.plugin_hooks import direct_hook_files

_SECONDS_ALLOWED = 300


class Job:
    """One host in one scope."""

    def __init__(self, host: str, project: Path | None) -> None:
        self.host, self.project = host, project
        # A bad CONTEXT_REFRESH_PYTHON stops `install`, but must not stop `uninstall`.
        python = (direct_python() or sys.executable) if pathnames.WINDOWS else ""
        self.target = Target(store.plugin_copy(), project, python)
        self.setup = setup_for(host, self.target)
        self.file = self.setup.settings
        self.others = store.read_installs()
        key = (host, str(self.file))
        self.record = next((r for r in self.others if (r["host"], r["settings"]) == key), None)
        if self.record:
            self.others.remove(self.record)
        self._commands_run = 0

    def is_registered(self) -> bool:
        if self.setup.is_registered:
            return self.setup.is_registered()
        settings = peek(self.file)
        # Another release, or another Python, wrote other commands than this one would.
        changes = self.record["changes"] if self.record else []
        recorded = [
            Edit(c["keys"], c["value"], c["in_list"]) for c in changes if not c["unless_set"]
        ]
        return any(
            wanted and all(edits.is_in_place(settings, edit) for edit in wanted)
            for wanted in (self._own_edits(), recorded)
        )

    def is_from_elsewhere(self) -> bool:
        """Tell whether the user added the plugin with the host's own commands."""
        if self.record:
            return bool(self.record["from_elsewhere"]) and self.is_registered()
        names_copy = self.setup.files or store.folder().name in peek_text(self.file)
        return self.is_registered() and not names_copy

    def install(self, status_line: bool, dry_run: bool) -> list[str]:
        """Return the steps, having taken them unless this is a dry run."""
        self._check_system()
        self._check_host()
        if self.project and not self.file.resolve().is_relative_to(self.project.resolve()):
            cause = f"{self.file}: a link that leads outside the project. Nothing was changed."
            raise SetupError(f"{cause}\nFix: remove the link, or use --scope user")
        text, record = self._edited(status_line)
        was_registered = self.is_registered()
        if record["from_elsewhere"] and not record["status_line"]:
            return []
        commands = () if record["from_elsewhere"] else self.setup.add
        steps = [f"copy the plugin to {store.plugin_copy()}", *self._describe(commands, text)]
        if dry_run:
            return steps
        before = self.file.read_bytes() if self.file.is_file() else None
        try:
            store.copy_plugin(direct_hook_files(self.target) if self.target.python else {})
            for path, content in self.setup.files.items():
                save_like_before(path, content)
            self._run_keeping_layout(commands, text, self.setup.asks)
            if not self.is_registered():
                raise SetupError(f"{self.setup.title} did not add the plugin.\nFix: try again")
            store.write_installs([*self.others, record])
        except BaseException:
            self._roll_back(before, was_registered, record)
            raise
        return steps

    def uninstall(self, dry_run: bool) -> list[str]:
        is_registered = self.is_registered()
        # No command could name a project that is gone, and its record would keep the copy for ever.
        same_host = [r for r in self.others if r["host"] == self.host and r["project"]]
        gone = [r for r in same_host if not Path(r["project"]).is_dir()]
        self.others = [r for r in self.others if r not in gone]
        if not is_registered and not self.record:
            if gone and not dry_run:
                store.write_installs(self.others)
            return [f"forget the install in {r['project']}, which is gone" for r in gone]
        text = self._without_ours()
        commands = self.setup.remove if is_registered else ()
        if self.is_from_elsewhere():  # the marketplace is the user's
            commands = commands[:1]
            text = text and edits.undo(text, self._unrecorded_changes())
        if commands and not find_program(self.setup.program):
            if not self.record:
                self._check_host()
            commands = ()  # the host is gone, but what we wrote in its settings can still go
        steps = self._describe(commands, text)
        if not self.others and store.folder().exists():
            steps.append(f"delete {store.folder()}")
        if not dry_run:
            self._run_keeping_layout(commands, text, asks=False)
            left = peek_text(self.file)
            if self.setup.tidy and self.setup.tidy(left) != left:
                save_like_before(self.file, self.setup.tidy(left))
            self._remove_what_was_made(self.record["made"] if self.record else [])
            store.write_installs(self.others)
        return steps or ["forget the install"]

    def _check_system(self) -> None:
        obstacle = self.setup.obstacle
        if self.target.python and not direct_python():
            obstacle = "CONTEXT_REFRESH_PYTHON is not a Python 3.9 or later", "mend it, or unset it"
        if (
            "PythonSoftwareFoundation.Python" in sys.base_prefix
            and "AppData" in store.folder().parts
        ):
            cause = (
                "The Microsoft Store's Python hides what it writes in AppData from other programs"
            )
            obstacle = cause, "run this with another Python, or set CONTEXT_REFRESH_DATA_DIR"
        if obstacle:
            raise SetupError("{}. Nothing was changed.\nFix: {}".format(*obstacle))

    def _check_host(self) -> None:
        setup = self.setup
        if setup.program and not find_program(setup.program):
            missing = f"`{setup.program}` is not on the PATH"
        elif setup.home and not setup.home.is_dir():
            missing = f"there is no {setup.home}"
        else:
            return
        fix = "install it and start it once, then try again"
        raise SetupError(f"{setup.title} was not found: {missing}.\nFix: {fix}")

    def _text(self) -> str | None:
        return edits.read_settings(self.file) if self.file.suffix == ".json" else None

    def _without_ours(self) -> str | None:
        text = self._text()
        if not text:
            return text
        if self.record:
            return edits.undo(text, self.record["changes"])
        return text if self.is_from_elsewhere() else edits.undo(text, self._unrecorded_changes())

    def _unrecorded_changes(self) -> list[edits.Change]:
        return [
            {**vars(e), "keys": list(e.keys), "made": 0, "was": None} for e in self._own_edits()
        ]

    def _own_edits(self) -> list[Edit]:
        return [edit for edit in self.setup.edits if not edit.unless_set]

    def _edited(self, status_line: bool) -> tuple[str | None, store.Install]:
        """Return the settings as they are to be, and the record of that."""
        current, text = self._text(), self._without_ours()
        wanted: list[Edit] = [] if self.is_from_elsewhere() else list(self.setup.edits)
        status_line = status_line or bool(
            self.record and self.record["status_line"] and has_our_status_line(current or "")
        )
        if status_line:
            if not self.setup.status_line:
                raise SetupError(f"--statusline is not for {self.setup.title}.\nFix: leave it out")
            own = edits.value_of(text or "")
            wanted += self.setup.status_line(lambda file: own if file == self.file else peek(file))
        changes: list[edits.Change] = []
        if text is not None:
            try:
                text, changes = edits.apply(text, wanted)
            except ValueError as error:
                raise edits.refusal(self.file, str(error)) from None
            if current and edits.value_of(current) == edits.value_of(text):
                text = current
        real = self.file.resolve()  # a link to nothing is the user's, and its target is ours
        made = [str(path) for path in (real, *real.parents) if not path.exists()]
        return text, {
            "host": self.host,
            "project": str(self.project or ""),
            "settings": str(self.file),
            "changes": changes,
            "made": self.record["made"] if self.record else made,
            "status_line": status_line,
            "from_elsewhere": self.is_from_elsewhere(),
            **({"python": self.target.python} if self.target.python else {}),
        }

    def _describe(self, commands: Sequence[Sequence[str]], text: str | None) -> list[str]:
        steps = [f"run {shlex.join([self.setup.program, *words])}" for words in commands]
        return steps + ([f"edit {self.file}"] if text != self._text() else [])

    def _run_keeping_layout(
        self, commands: Sequence[Sequence[str]], text: str | None, asks: bool
    ) -> None:
        """A host's commands rewrite its settings in their own layout, so ours is put back."""
        before = self.file.read_bytes() if text is not None and self.file.is_file() else None
        try:
            for words in commands:
                self._run(words, asks)
                self._commands_run += 1
        finally:
            self._put_back(before)
        if (text or before) and text != self._text():
            save_like_before(self.file, text or "")

    def _put_back(self, content: bytes | None) -> None:
        if content is not None and not (self.file.is_file() and self.file.read_bytes() == content):
            self.file.write_bytes(content)

    def _run(self, words: Sequence[str], asks: bool = False) -> None:
        line = shlex.join([self.setup.program, *words])
        try:
            done = run_program(
                [find_program(self.setup.program) or self.setup.program, *words],
                cwd=self.project or Path.home(),
                stdin=None if asks else subprocess.DEVNULL,
                capture_output=not asks,
                timeout=None if asks else _SECONDS_ALLOWED,
            )
        except subprocess.TimeoutExpired:
            raise SetupError(f"`{line}` did not end.\nFix: run it yourself to see why") from None
        if done.returncode:
            said = b"" if asks else done.stdout + done.stderr
            cause = said.decode("utf-8", "replace").strip() or f"status {done.returncode}"
            raise SetupError(f"`{line}` failed: {cause}\nFix: see to that, and try again")

    def _roll_back(self, before: bytes | None, was_registered: bool, new: store.Install) -> None:
        if not was_registered and self._commands_run:
            for words in self.setup.remove[-self._commands_run :]:
                with suppress(SetupError, OSError):
                    self._run(words)
        self._put_back(before)
        if before is None and self.file.is_file():
            self.file.resolve().unlink()
        if not self.record:
            self._remove_what_was_made(new["made"])
            store.write_installs(self.others)

    def _remove_what_was_made(self, made: list[str]) -> None:
        if str(self.file.resolve()) in made and self.file.is_file():
            text = self.file.read_text(encoding="utf-8", errors="replace")
            if self.file.suffix == ".json":
                text = "".join(text.split())
            if text.strip() in ("", "{}"):
                self.file.resolve().unlink()
        store.remove_if_empty([Path(path) for path in made])
