"""Names that differ only in letter case or Unicode form, where a file system ignores that.

The file system is asked, by looking a name up under another spelling. The system's name is no
guide: a Mac can have a volume that heeds case, and Linux one that does not.
"""

from __future__ import annotations

import os
import unicodedata

from context_refresh.disk import fileio, pathnames


class LoosePath(str):
    """A relative path that says what its file system ignores, so that globs can do the same."""

    ignores_case = False
    ignores_form = False


def loosen(relative: str, folder: str, is_caseless: bool) -> str:
    """Return a path below the folder, marked if its spelling does not matter there."""
    is_formless = not relative.isascii() and _ignores_form(f"{folder}/{relative}")
    if not is_caseless and not is_formless:
        return relative
    path = LoosePath(relative)
    path.ignores_case, path.ignores_form = is_caseless, is_formless
    return path


def ignores_case(folder: str) -> bool:
    """Tell whether names in the folder ignore case. With none to try, the one above decides."""
    for step in pathnames.upward(folder):
        names = fileio.names_in(step)
        for name in names:
            if (other := _in_other_case(name)) != name:
                return other not in names and os.path.lexists(f"{step}/{other}")
    return False


def _ignores_form(path: str) -> bool:
    """Only a name that has two forms can show it; the nearest one that exists decides."""
    for step in pathnames.upward(path):
        folder, _, name = step.rpartition("/")
        both = forms_of(name)
        found = [form for form in both if os.path.lexists(f"{folder}/{form}")] if both[1:] else []
        if found:
            return found == both and not set(both) <= set(fileio.names_in(f"{folder}/"))
    return False


def as_stored(path: str) -> str:
    """Return an absolute path with each name that exists spelt as its folder lists it."""
    stored = pathnames.top_of(path)
    for name in filter(None, path[len(stored) :].split("/")):
        folder = stored.removesuffix("/") + "/"
        stored = folder + _listed_name(folder, name)
    return stored


def _listed_name(folder: str, name: str) -> str:
    others = {_in_other_case(name), *forms_of(name)} - {name}
    if not any(os.path.lexists(folder + other) for other in others):
        return name  # the usual case on Linux, with no folder listed
    names = fileio.names_in(folder)
    if name in names or not os.path.lexists(folder + name):
        return name
    # A volume may ignore form and still hold two names that differ in case.
    same = (found for fold in (composed, folded) for found in names if fold(found) == fold(name))
    return next(same, name)


def within(path: str, folder: str) -> str | None:
    """As `pathnames.within`, but the path may spell the folder in any way that leads to it."""
    relative = pathnames.within(path, folder)
    if relative is not None:
        return relative
    folder = folder.rstrip("/")
    start = "/".join(path.split("/")[: folder.count("/") + 1])
    if len(start) > 1 and folded(start) == folded(folder):
        top = len(pathnames.top_of(folder))  # the name of a server or a share never heeds case
        if as_stored(start)[top:] == as_stored(folder)[top:]:
            return path[len(start) + 1 :]
    return None


def is_same(path: str, other: str) -> bool:
    return within(path, other) == ""


def forms_of(text: str) -> list[str]:
    """Return the text composed and, if that differs, decomposed."""
    if text.isascii():
        return [text]
    whole, split = unicodedata.normalize("NFC", text), unicodedata.normalize("NFD", text)
    return [whole] if whole == split else [whole, split]


def composed(text: str) -> str:
    return forms_of(text)[0]


def lowered(text: str) -> str:
    return text.lower().replace("ς", "σ")  # `lower` picks between these by what follows


def folded(text: str) -> str:
    return lowered(composed(text))


def _in_other_case(name: str) -> str:
    """Change ASCII letters if there are any: file systems differ on the rest, such as ß."""
    other = "".join(letter.swapcase() if letter.isascii() else letter for letter in name)
    return other if other != name else name.swapcase()
