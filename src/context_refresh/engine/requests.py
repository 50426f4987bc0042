"""Answering the slash commands and skills. The hook sees them, so they run no command."""

from __future__ import annotations

import os
from collections.abc import Sequence

from context_refresh.disk import pathnames
from context_refresh.engine.scene import Scene
from context_refresh.model import Due, Problem, make_item
from context_refresh.parsers.fields import text_at
from context_refresh.schedule.moment import Moment

_PLUGIN = "context-refresh:"
LOADER = "context-loader"
_USERS_ALONE = ("pin", "forget")


def answer(scene: Scene, moment: Moment) -> list[Due]:
    event = scene.event
    asked = [
        (text_at(call.input, "skill"), text_at(call.input, "args"), False)
        for call in event.calls
        if call.name == "Skill" and not call.failed
    ]
    if event.from_user and event.prompt.lstrip().startswith(("/", "$")):
        command, _, arguments = event.prompt.strip()[1:].replace("\n", " ", 1).partition(" ")
        asked.append((command, arguments, True))
    dues = []
    for command, arguments, by_user in asked:
        name = command.removeprefix(_PLUGIN)
        if name == LOADER:
            moment.intent = "user_request"
            dues += _from_file(scene, moment, arguments.strip().removeprefix("from "))
        elif name != command and (by_user or name not in _USERS_ALONE):
            moment.intent = ""
            dues += _run(scene, name, arguments.strip(), by_user)
    if moment.intent == "user_request" and not asked:
        from context_refresh.text.intents import named_file

        dues += _from_file(scene, moment, named_file(event.prompt))
    return dues


def _run(scene: Scene, name: str, arguments: str, by_user: bool) -> list[Due]:
    if name == "knowledge":
        from context_refresh.engine import knowledge

        names = knowledge.for_request(scene, arguments)
    elif name in ("status", "stats"):
        names = reports(scene, [name])
    elif name in ("recall", *_USERS_ALONE):
        from context_refresh.engine import remember

        names = scene.offer([make_item("report", name, remember.command(scene, name, arguments))])
    else:
        return []
    if by_user and name != "knowledge":
        scene.tell(scene.extras[names[0]].text)
    return [Due("user_request", f"{name} asked for", names)] if names else []


def reports(scene: Scene, kinds: Sequence[str]) -> list[str]:
    from context_refresh.reports import stats, status, wording

    texts = {
        "status": lambda: wording.status_text(status.status(scene)),
        "stats": lambda: wording.stats_text(stats.stats(scene)),
    }
    return scene.offer(make_item("report", kind, texts[kind]()) for kind in kinds)


def _from_file(scene: Scene, moment: Moment, written: str) -> list[Due]:
    """Send one file by name, in place of the full refresh."""
    if "." not in written and "/" not in written:
        return []
    from context_refresh.config.load import load_settings, shown_path
    from context_refresh.disk.pathnames import from_home
    from context_refresh.disk.reader import Reader, UnreadableError

    project = scene.catalog.project
    starts = [scene.event.cwd or project.root, project.root]
    paths = [from_home(written, start) for start in starts]
    paths += [f"{home}/.claude/context/{written}" for home in project.homes]
    path = pathnames.absolute(next(filter(os.path.lexists, paths), paths[0]))
    if os.path.isdir(path) or (" " in written and not os.path.lexists(path)):  # not one file
        return []
    moment.intent = ""
    items = scene.agents_items().values()
    names = [item.name for item in items if item.file == path and not (item.error or item.same_as)]
    if names:
        return [Due("user_request", f"{written} asked for", names)]

    reader = Reader([project.root, project.checkout, f"{project.user_folder}/context"])
    load_settings(project, reader)  # for allowOutside
    shown = shown_path(path, project)
    try:
        item = make_item("included", shown, reader.text(path), file=path, activation="manual")
    except UnreadableError as error:
        fix = error.fix.replace("remove it or add it to exclude", "name a rule file")
        scene.tell(str(Problem(shown, f"{error.cause}, so it was not sent", fix)))
        return []
    return [Due("user_request", f"{shown} asked for", scene.offer([item]))]
