"""A recorded call's paths, relative to the worktree that it was made in. That may be long gone."""

import os
import re
from functools import lru_cache
from typing import Optional

from context_refresh.config.project import find_project, is_in_another_repository
from context_refresh.core.deeds import Deed
from context_refresh.disk import bare, pathnames, spelling
from context_refresh.model import Project, ToolCall

_HOSTS_WORKTREE = re.compile(r".*?/\.claude/worktrees/[^/]+")
_MOST_PATHS = 100


class Places:
    """Those of one conversation, which began in `folder`."""

    def __init__(self, project: Project, folder: str) -> None:
        self._project = project
        self._is_foreign = not pathnames.WINDOWS and bool(re.match(r"[A-Za-z]:[\\/]", folder))
        self._start = self._absolute(folder, project.root)
        self._first = _worktree_of(self._start, project.repository) or self._start
        if not os.path.isdir(self._start) and spelling.within(self._start, project.root):
            self._first = _worktree_of(self._start, "") or project.root

    def worktree(self, folder: str) -> str:
        here = self._absolute(folder, self._start)
        return _worktree_of(here, self._project.repository) or self._first

    def deed(self, call: ToolCall, folder: str) -> Deed:
        here, root = self._absolute(folder, self._start), self.worktree(folder)

        def relative(path: str) -> Optional[str]:
            return _relative(self._absolute(path, here), root)

        files = {
            path: spelling.loosen(inside, root, self._project.ignores_case)
            for path in call.paths[:_MOST_PATHS]
            if (inside := relative(path))
        }

        def is_in_project(place: str) -> bool:
            inside = None if place.startswith("~") else relative(place)
            return inside is not None and not is_in_another_repository(inside, root)

        return Deed(call, files, is_in_project)

    def _absolute(self, path: str, start: str) -> str:
        if self._is_foreign:
            path = re.sub(r"^/?(\w):?/", lambda it: f"/{it[1].upper()}:/", path.replace("\\", "/"))
        return _absolute(path.replace("\0", ""), start)


_absolute = lru_cache(maxsize=1024)(pathnames.absolute)


@lru_cache(maxsize=1024)
def _worktree_of(folder: str, repository: str) -> str:
    if made := _HOSTS_WORKTREE.match(folder):
        return made[0]
    if not (bare.is_local_path(folder) and os.path.isdir(folder)):
        return ""
    there = find_project(folder)
    return there.root if there.repository == repository else ""


@lru_cache(maxsize=1024)
def _relative(path: str, root: str) -> Optional[str]:
    inside = spelling.within(path, root)
    if inside is None and bare.is_local_path(path):
        return spelling.within(pathnames.resolve(path), root)
    return inside
