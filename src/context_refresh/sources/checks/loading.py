"""Reading the user's and the project's checks.yml."""

import re
from difflib import get_close_matches

from context_refresh.config.load import shown_path
from context_refresh.disk import pathnames
from context_refresh.disk.reader import Reader, UnreadableError
from context_refresh.model import Check, Problem, Project
from context_refresh.sources.checks.entries import Entry, entries_of
from context_refresh.sources.checks.keys import BadCheckError, read_check
from context_refresh.text.layout import layout_of
from context_refresh.text.outline import outline
from context_refresh.text.strings import count_tokens, one_line

# For the user's files, and again for the project's: each is tried on every call that wakes us.
MOST_CHECKS, MOST_PATTERNS, MOST_PHRASES, MOST_CHARACTERS = 100, 500, 200, 100_000
_MOST_QUOTED = 500  # tokens
_MOST_SEARCHED = 20_000  # lines, of all the files that `from` names


class Loader:
    def __init__(self, project: Project, reader: Reader) -> None:
        self.project = project
        self.reader = reader
        self.found: dict[str, tuple[Check, bool]] = {}  # by name, with whether it is the user's
        self.problems: list[Problem] = []
        self._texts: dict[str, str] = {}

    @property
    def checks(self) -> list[Check]:
        return [check for check, _ in self.found.values()]

    def add_file(self, path: str, home: str) -> None:
        is_users = path.rpartition("/")[0] == self.project.user_folder == home
        shown = shown_path(path, self.project)
        try:
            self.add_text(self.reader.text(path, is_users), shown, home, is_users)
        except UnreadableError as error:
            fix = error.fix.replace(" or add it to exclude", "")
            self.problems.append(Problem(shown, f"{error.cause}, so its checks are off", fix))

    def add_text(self, text: str, shown: str, home: str, is_users: bool = False) -> None:
        """`home` is the folder that `from` and globs start in. A nearer one's check wins."""
        if len(text) > MOST_CHARACTERS:
            raise UnreadableError(f"over {MOST_CHARACTERS:,} characters long", "shorten it")
        base = "" if is_users else pathnames.within(home, self.project.root) or ""
        names: set[str] = set()
        for entry in entries_of(text):
            try:
                check = self._read(entry, base, names)
                check = check._replace(place=f"{shown}, line {entry.line}")
                self._add(check._replace(quote=self._quote(check.source, home, is_users)), is_users)
            except BadCheckError as error:
                message = f"line {entry.line_of(error.key)}: {error}, so {_called(entry)} is off"
                self.problems.append(Problem(shown, message, error.fix))
            if not self._has_room(is_users):
                limits = f"{MOST_CHECKS} checks, {MOST_PATTERNS} patterns or {MOST_PHRASES} phrases"
                message = f"line {entry.line}: past {limits}, so the checks from here on are off"
                self.problems.append(Problem(shown, message, "use fewer"))
                self.found.popitem()
                return

    def _read(self, entry: Entry, base: str, names: set[str]) -> Check:
        if entry.fault:
            cause, _, fix = entry.fault.partition("; ")
            raise BadCheckError(cause, fix or "correct the YAML")
        check = read_check(entry.value, base)
        if check.name in names:
            raise BadCheckError("an earlier check has this name", "rename one", "name")
        names.add(check.name)
        return check

    def _add(self, check: Check, is_users: bool) -> None:
        if not is_users and check.name in self.found and self.found[check.name][1]:
            check = check._replace(name=f"{check.name} (project)")  # it can't replace the user's
        if is_users or not self.found.get(check.name, (check, False))[1]:
            self.found.pop(check.name, None)
            self.found[check.name] = check, is_users

    def _has_room(self, is_users: bool) -> bool:
        own = [check for check, its in self.found.values() if its == is_users]
        return (
            len(own) <= MOST_CHECKS
            and sum(len(check.patterns) for check in own) <= MOST_PATTERNS
            and sum(len(it.containing) + len(it.unless) for it in own) <= MOST_PHRASES
        )

    def _quote(self, source: str, home: str, is_users: bool) -> str:
        if not source:
            return ""
        written, _, heading = (part.strip() for part in source.partition("#"))
        text = self._text_of(written, home, is_users)
        text = _section(text, heading.lstrip("# "), written) if heading else text.strip()
        is_long = count_tokens(text) > _MOST_QUOTED
        return f"{outline(text[:20_000], _MOST_QUOTED)}\n(an outline)" if is_long else text

    def _text_of(self, written: str, home: str, is_users: bool) -> str:
        path = pathnames.from_home(written.replace("\\", "/").replace("\0", ""), home)
        if not is_users and pathnames.top_of(path) != pathnames.top_of(home):  # a server, perhaps
            raise BadCheckError("from leads outside the project", "name a file in it", "from")
        try:
            text = self.reader.text(path, is_users)
        except UnreadableError as error:
            cause = f"from names {one_line(written, 80) or 'no file'} ({error.cause})"
            raise BadCheckError(cause, "name a rule file as FILE#HEADING", "from") from None
        others = sum(it.count("\n") + len(it) // 100 for it in {*self._texts.values(), text})
        if others > _MOST_SEARCHED:
            cause = f"the files that from names have over {_MOST_SEARCHED:,} lines"
            raise BadCheckError(cause, "use rule in its place", "from")
        return self._texts.setdefault(path, text)


def _called(entry: Entry) -> str:
    fields = entry.value if isinstance(entry.value, dict) else {}
    name = next((it for key, it in fields.items() if str(key).lower() == "name"), None)
    return f'the check "{one_line(name, 80)}"' if isinstance(name, str) else "this check"


def _section(text: str, heading: str, file: str) -> str:
    """Return what stands under the heading. It may be written as a link's anchor is."""
    layout, wanted = layout_of(text), _bare(heading)
    titles = [layout.titles[row] for row in sorted(layout.titles)]
    for number, (rows, level, title) in enumerate(titles):
        if _bare(title) == wanted:
            ends = (later.start for later, its, _ in titles[number + 1 :] if its <= level)
            return layout.text_of(range(rows.start, next(ends, len(layout.lines)))).strip()
    close = get_close_matches(heading[:80], [it[:80] for _, _, it in titles[:200]], n=1, cutoff=0.5)
    fix = f'did you mean "{one_line(close[0])}"?' if close else "name one of its headings"
    raise BadCheckError(f'{one_line(file)} has no section "{one_line(heading, 80)}"', fix, "from")


def _bare(title: str) -> str:
    return re.sub(r"[\W_]", "", title.casefold()) or title
