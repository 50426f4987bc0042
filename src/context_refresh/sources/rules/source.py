"""Rule files as a source of items."""

import os
from collections.abc import Iterator, Sequence

from context_refresh.config.load import shown_path
from context_refresh.core.alarm import Alarm
from context_refresh.core.due import Cause, Due
from context_refresh.core.facts import Facts, Response
from context_refresh.core.ledger import Ledger
from context_refresh.disk import fileio, pathnames
from context_refresh.disk.pathnames import from_home
from context_refresh.disk.reader import UnreadableError
from context_refresh.events import Prompt
from context_refresh.model import Activation, Item, Problem
from context_refresh.sources.protocol import Listing, Moment, Source
from context_refresh.sources.rules.files import Rules
from context_refresh.sources.rules.scan import add_all_tiers
from context_refresh.sources.rules.tiers import CORE, INCLUDED, NATIVE, PROJECT, USER

_RETRY_AFTER = (1, 3, 7)  # prompts since a file first failed to load: waits of 1, 2 and 4


class RuleFiles(Source):
    NAME = "rules"
    TIERS = (CORE, USER, PROJECT, NATIVE, INCLUDED)

    def items(self, ledger: Ledger, subfolders: Sequence[str]) -> Listing:
        site = self.site
        rules = Rules(site.project, site.settings, site.reader)
        markers = add_all_tiers(rules, site, ledger.loaded, subfolders)
        return Listing(rules.items, rules.problems, markers)

    def respond(self, moment: Moment) -> Response:
        facts, prompts = moment.facts, moment.ledger.main.clocks.prompts
        since = self._unreadable_since(moment.ledger)
        if not any(item.error for item in facts.catalog.items):
            since = -1
        elif not 0 <= since <= prompts:
            since = prompts
        response = self._named_file(moment) if facts.request.file else Response()
        return response._replace(notes={"unreadable_at": since})

    def alarm(self, facts: Facts, ledger: Ledger) -> Iterator[Alarm]:
        """What keeps a file from being read may end without any watched path changing."""
        since = self._unreadable_since(ledger)
        for wait in _RETRY_AFTER if since >= 0 else ():
            if since + wait > ledger.main.clocks.prompts:
                yield Alarm(on=(Prompt,), prompts=since + wait)

    def still_holds(self, name: str) -> bool:
        """The host may still load an instruction file, and a broken config excludes nothing."""
        tier, _, path = name.partition(":")
        if tier != NATIVE.name and self.site.has_all_settings:
            return False
        project = self.site.project
        files = (from_home(path, top) for top in (project.root, project.checkout))
        admits = self.site.reader.admits
        return any(_has_text(it) if admits(it) else _has_bytes(it) for it in files)

    def _unreadable_since(self, ledger: Ledger) -> int:
        return ledger.notes.get(self.NAME, {}).get("unreadable_at", -1)

    def _named_file(self, moment: Moment) -> Response:
        """Send one file by name, in place of the full refresh."""
        project, written = self.site.project, moment.facts.request.file
        paths = [from_home(written, start) for start in (moment.agent.cwd, project.root) if start]
        paths += [f"{home}/.claude/context/{written}" for home in project.homes]
        path = pathnames.absolute(next(filter(os.path.lexists, paths), paths[0]))
        if os.path.isdir(path) or (" " in written and not os.path.lexists(path)):  # not one file
            return Response()
        listed = (item for item in moment.facts.items.values() if item.file == path)
        if names := [item.name for item in listed if not (item.error or item.same_as)]:
            return Response(dues=[_asked_for(written, names)], replaces_refresh=True)

        reader = self.site.reader.apart()
        reader.folders = [*reader.folders, pathnames.resolve(f"{project.user_folder}/context")]
        shown = shown_path(path, project)
        try:
            item = Item(INCLUDED, shown, reader.text(path), path, activation=Activation.MANUAL)
        except UnreadableError as error:
            fix = error.fix.replace("remove it or add it to exclude", "name a rule file")
            problem = Problem(shown, f"{error.cause}, so it was not sent", fix)
            return Response(messages=[str(problem)], replaces_refresh=True)
        return Response([item], [_asked_for(shown, [item.name])], replaces_refresh=True)


def _asked_for(shown: str, names: Sequence[str]) -> Due:
    return Due("user_request", f"{shown} asked for", names, Cause.REQUEST, uncut=True)


def _has_bytes(file: str) -> bool:
    try:
        return os.path.getsize(file) > 0
    except (OSError, ValueError):
        return False


def _has_text(file: str) -> bool:
    try:
        return bool(fileio.read_bytes(file, 4096).strip())
    except (OSError, ValueError):
        return False
