"""Where knowledge may be. A project without any never imports the library."""

from __future__ import annotations

import os

from context_refresh.config.settings import Settings
from context_refresh.disk import pathnames, spelling
from context_refresh.disk.reader import MAX_FILES, Reader, UnreadableError
from context_refresh.model import Project

CONTRACT_KEY = "context_contract"
_REGISTRIES = (".ai-agents/registry.yaml", ".claude/registry.yaml")
_WATCHED_AGENTS = 30  # every watched path costs a stat on every event


def has_knowledge(project: Project, settings: Settings, reader: Reader) -> bool:
    if find_registry(project, settings, reader) or named_folders(project, settings, reader):
        return True
    if any(reader.exists(f"{home}/.claude/knowledge") for home in project.homes):
        return True
    unwatched = reader.apart()
    for number, (path, trusted) in enumerate(agent_files(project, reader)):
        try:
            text = (reader if number < _WATCHED_AGENTS else unwatched).text(path, trusted)
        except UnreadableError:
            continue
        if CONTRACT_KEY in text:
            return True
    return False


def find_registry(project: Project, settings: Settings, reader: Reader) -> str:
    """Return the registry's path, or "". One that the settings name need not exist."""
    if settings.registry:
        path = pathnames.absolute(settings.registry.replace("\\", "/"), project.root)
        return f"{path}/registry.yaml" if os.path.isdir(path) else path
    folders = dict.fromkeys([*reversed(project.homes), project.root])
    places = (f"{folder}/{name}" for folder in folders for name in _REGISTRIES)
    return next((path for path in places if reader.exists(path)), "")


def named_folders(project: Project, settings: Settings, reader: Reader) -> dict[str, bool]:
    """Return the folders of the `knowledge` setting, and whether each is the user's own."""
    found = {}
    for written in settings.knowledge:
        path = pathnames.from_home(written.replace("\\", "/").replace("\0", ""), project.root)
        is_users = written in settings.user_knowledge
        # The user's setting is for every project, and not every project has that folder.
        if reader.exists(path) or not is_users:
            tops = (project.root, project.checkout)
            found[path] = is_users and all(spelling.within(path, top) is None for top in tops)
    return found


def agent_files(project: Project, reader: Reader) -> list[tuple[str, bool]]:
    """Return each agent file and whether it is the user's own; the first of a name wins."""
    folders = {f"{home}/.claude/agents": False for home in reversed(project.homes)}
    folders[f"{project.user_folder}/agents"] = True
    return [
        (path, trusted)
        for folder, trusted in folders.items()
        for path in reader.walk(folder, trusted, depth=3)[:MAX_FILES]
        if path.lower().endswith(".md")
    ]
