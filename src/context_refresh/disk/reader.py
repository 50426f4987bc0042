"""Reading people's files: guarded against a hostile repository, and watched for changes."""

from __future__ import annotations

import errno
import os
import time

from context_refresh.disk import bare, fileio, pathnames, spelling

MAX_BYTES = 1024 * 1024
MAX_FILES = 2000
MAX_WALKED = 20_000
RULE_ENDINGS = (".md", ".mdc", ".markdown", ".mdx", ".txt", ".rst", ".yml", ".yaml")
_RULE_NAMES = (".cursorrules", ".windsurfrules", ".clinerules", "readme", "contributing")
_SECRET_FOLDERS = (".git", ".ssh", ".aws", ".gnupg", ".kube", ".secrets")
_SECRET_STEMS = ("secret", "secrets", "credentials", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519")
_NEVER_RULES = (".git", "node_modules", "__pycache__")
NEVER_WALKED = (*_NEVER_RULES, ".venv", "venv", "worktrees")
# Locks, backups and swap files, and what macOS leaves on other systems' disks and in archives.
_LITTER_STARTS = (".#", "._", "~$", ".~", ".goutputstream-")
_LITTER_ENDS = ("~", ".swp", ".swo", ".swx", ".kate-swp", "___jb_tmp___", "___jb_old___")
_LITTER_NAMES = (".DS_Store", ".AppleDouble", "__MACOSX", "Icon\r", ".ipynb_checkpoints")
UNSETTLED = "?"
_NEVER_IN_TEXT = [*map(chr, [*range(1, 7), *range(14, 26), *range(28, 32)])]
_EXCLUDE_IT = "remove it or add it to exclude"


class UnreadableError(Exception):
    def __init__(self, cause: str, fix: str) -> None:
        super().__init__(f"{cause}; {fix}")
        self.cause = cause
        self.fix = fix


def is_rule_file(path: str) -> bool:
    name = os.path.basename(path).lower()
    return name.endswith(RULE_ENDINGS) or name in _RULE_NAMES


def is_litter(name: str) -> bool:
    is_autosave = name.startswith("#") and name.endswith("#")
    is_marked = name.startswith(_LITTER_STARTS) or name.endswith(_LITTER_ENDS)
    return is_autosave or is_marked or name in _LITTER_NAMES


def _may_hold_secrets(relative: str) -> bool:
    names = relative.lower().split("/")
    if any(name in _SECRET_FOLDERS or name.startswith(".env") or ".env." in name for name in names):
        return True
    return names[-1].partition(".")[0] in _SECRET_STEMS and not names[-1].endswith((".md", ".mdc"))


def _looks_binary(text: str, is_lossy: bool) -> bool:
    controls = sum(map(text.count, _NEVER_IN_TEXT))
    return "\0" in text or controls > (0 if is_lossy else len(text) // 50 + 1)


def _settled_stamp(path: str) -> str:
    """Return the stamp, or UNSETTLED if another edit could still fall in the same clock tick."""
    found = bare.stamp(path)
    if found:
        changed = int(found.split()[1])
        tick = 2_000_000_000 if changed % 1_000_000_000 == 0 else 12_000_000
        if 0 <= time.time_ns() - changed < tick:
            return UNSETTLED
    return found


def _holds_private_key(text: str) -> bool:
    """A key has a long run of base64 soon after its armour; a rule that mentions one has not."""
    return any(
        len(word) >= 40 and word.replace("+", "").replace("/", "").replace("=", "").isalnum()
        for after in text.split("PRIVATE KEY")[1:]
        if after.startswith(("-----", " BLOCK-----"))
        for word in after[:500].replace("\\n", " ").split()
    )


def may_be_sent(path: str, text: str) -> bool:
    """Apply to a file that another program has read the guards that `Reader.text` would."""
    is_plain = is_rule_file(path) and not any(map(is_litter, path.split("/")))
    is_secret = _may_hold_secrets(path) or _holds_private_key(text)
    return is_plain and not is_secret and not _looks_binary(text, is_lossy=False)


class Reader:
    """Reads files for one scan, and notes all that it looked at in `watched`.

    An untrusted path is one that a repository chose: it must stay inside `folders`, and lead
    to a rule file.
    """

    def __init__(self, folders: list[str], skipped: tuple[str, ...] = _NEVER_RULES) -> None:
        self.skipped = skipped
        self.folders = [pathnames.resolve(folder) for folder in folders]
        self.watched: dict[str, str] = {}
        self.cut_short: list[str] = []  # folders too large to list whole
        self.not_unicode: list[str] = []  # files that were read with some letters replaced
        self.stand_ins: dict[str, str] = {}  # by path, the text of files that a simulation edits
        self._real_folders: dict[str, str] = {}

    def apart(self) -> Reader:
        """Return a reader with the same guards and a watch list of its own."""
        other = Reader([])
        other.folders, other.not_unicode = self.folders, self.not_unicode
        return other

    def exists(self, path: str) -> bool:
        """Tell whether the path exists; its appearing or changing will start a new scan."""
        if path not in self.watched:
            self.watched[path] = _settled_stamp(path)
        return bool(self.watched[path]) or os.path.lexists(path)

    def admits(self, path: str) -> bool:
        """Tell whether an untrusted path stays inside the folders."""
        return self._inside(self.real_path(path)) is not None

    def text(self, path: str, trusted: bool = False, ending: str = "") -> str:
        """Return a file's text, or raise UnreadableError. `ending` admits one more file type."""
        self.exists(path)
        try:
            real = path if trusted else self._admit(path, ending)
            data = fileio.read_bytes(real, MAX_BYTES + 1)
        except OSError as error:
            raise _explain(path, error) from None
        except ValueError:
            raise UnreadableError("not a possible file name", "correct the path") from None
        if len(data) > MAX_BYTES:
            raise UnreadableError("larger than 1 MiB", "split it or add it to exclude")
        text = fileio.decode(data)
        is_lossy = fileio.was_replaced(data, text)
        if _looks_binary(text, is_lossy):
            raise UnreadableError("not text (looks binary)", _EXCLUDE_IT)
        if not trusted and _holds_private_key(text):
            raise UnreadableError("holds a private key", _EXCLUDE_IT)
        if is_lossy and path not in self.not_unicode:
            self.not_unicode.append(path)
        return self.stand_ins.get(path, text)

    def walk(self, folder: str, trusted: bool = False, depth: int = 32) -> list[str]:
        """Return all that is not a folder below `folder`, sorted, a folder's own files first.

        Litter is left out. A link to a folder that may not be read is returned, so that `text`
        reports it.
        """
        found: list[str] = []
        seen: set[str] = set()
        waiting = [(folder, depth)] if self.exists(folder) else []
        while waiting:
            path, levels = waiting.pop()
            real = pathnames.resolve(path)
            if not os.path.isdir(path) or not (trusted or self._inside(real) is not None):
                found.append(path)
            elif real not in seen:
                seen.add(real)
                files, folders = self._list(path)
                found += files
                waiting += [(below, levels - 1) for below in reversed(folders) if levels > 1]
            if len(found) + len(seen) > MAX_WALKED:
                self.cut_short.append(folder)
                break
        return found

    def _list(self, folder: str) -> tuple[list[str], list[str]]:
        self.exists(folder)
        files: list[str] = []
        folders: list[str] = []
        try:
            names = sorted(os.listdir(folder))
        except OSError:
            return [folder], []
        for name in names[: MAX_WALKED + 1]:
            if name not in self.skipped and not is_litter(name):
                path = f"{folder}/{name}"
                (folders if os.path.isdir(path) else files).append(path)
        return files, folders

    def _inside(self, real: str) -> str | None:
        relatives = (spelling.within(real, folder) for folder in self.folders)
        return next((relative for relative in relatives if relative is not None), None)

    def real_path(self, path: str) -> str:
        folder, _, name = path.rpartition("/")
        if pathnames.WINDOWS or os.path.islink(path):
            return pathnames.resolve(path)
        if folder not in self._real_folders:
            self._real_folders[folder] = pathnames.resolve(folder)
        return pathnames.absolute(name, self._real_folders[folder] or "/")

    def _admit(self, path: str, ending: str) -> str:
        real = self.real_path(path)
        relative = self._inside(real)
        if relative is None:
            fix = "copy it in, or add its folder to allowOutside in ~/.claude/config.json"
            raise UnreadableError("leads outside the project", fix)
        if _may_hold_secrets(relative):
            raise UnreadableError("may hold secrets, so it is never sent", _EXCLUDE_IT)
        is_admitted = is_rule_file(real) or (ending and real.lower().endswith(ending))
        if not is_admitted and os.path.isfile(real):
            raise UnreadableError("not a rule file (.md, .yml, .txt)", _EXCLUDE_IT)
        return real


def _explain(path: str, error: OSError) -> UnreadableError:
    if error.errno == errno.ELOOP:
        return UnreadableError("a link that loops", "point it at a file, or remove it")
    if error.errno in (errno.ENOENT, errno.ENOTDIR):
        if os.path.lexists(path):
            return UnreadableError("a link to nothing", "point it at a file, or remove it")
        return UnreadableError("not found", "correct the path, or create the file")
    if error.errno == errno.EACCES:
        return UnreadableError("no permission to read it", "make it readable (chmod u+r)")
    return UnreadableError((error.strerror or "can't be read").lower(), _EXCLUDE_IT)
