"""Runs a hook in this process: the door, the runtime and the core, less the launcher and pipes."""

import os
import threading
import time
from unittest import mock

from context_refresh import hook
from context_refresh.door import files, siblings
from context_refresh.door.visit import Visit
from context_refresh.runtime import turn


def run_hook(arguments, data, env, with_door=True):
    """Return what the hook prints. An error of our own is raised, not logged."""
    assert threading.current_thread() is threading.main_thread(), "threads need real_hooks"
    with mock.patch.dict(os.environ, env, clear=True):
        visit = Visit(*arguments, began=time.monotonic())
        visit.receive(data, files.parse(data))
        try:
            output, commit = (hook.answer if with_door else _always_wake)(visit)
            commit()
        finally:
            visit.leave()
    return output


def _always_wake(visit):
    folder = f"{os.environ['CONTEXT_REFRESH_STATE_DIR']}/conversations/{visit.whose()[0]}"
    if siblings.is_idle(folder, visit.hint, visit.role):  # as the launcher would
        return b"", visit.leave
    return turn.answer(visit)
