"""Memory that was stored under another name: a worktree's own, or another spelling of the path.

Earlier releases named the file after the path as it was typed. The name holds only a hash of that,
so the likely spellings are tried.
"""

import os
from collections.abc import Iterator, Sequence
from itertools import islice, product

from context_refresh.disk import fileio, pathnames, places, spelling
from context_refresh.model import Project
from context_refresh.sources.memory.location import DATABASE, file_stem, label_of, stem_of

_MOST_TRIED = 5000


def other_stems(project: Project, hints: Sequence[str] = ()) -> list[str]:
    """Return the paths, less their endings, of the project's files that have another's name.

    A hint is a path in the project, spelt as someone has given it.
    """
    paths = dict.fromkeys((project.repository, project.checkout))
    own = os.path.basename(stem_of(project.repository))
    return [stem for path in paths for stem in _stems_of(path, own, hints)]


def _stems_of(checkout: str, own: str, hints: Sequence[str]) -> list[str]:
    folder = places.data_root()
    labels = {label_of(form).lower() for form in spelling.forms_of(checkout)}
    stems = {name.partition(".")[0] for name in fileio.names_in(folder) if DATABASE in name}
    alike = {stem for stem in stems - {own} if stem.rpartition("-")[0].lower() in labels}
    if not alike:
        return []
    real = pathnames.resolve(checkout)
    named = [f"{pathnames.parent(real)}/{stem.rpartition('-')[0]}" for stem in sorted(alike)]
    return [
        f"{folder}/{file_stem(path)}"
        for path in dict.fromkeys(_spellings(real, [*hints, *named]))
        if file_stem(path) in alike and spelling.as_stored(pathnames.absolute(path)) == real
    ]


def _spellings(path: str, hints: Sequence[str]) -> Iterator[str]:
    names = path.split("/")
    hinted = [hint.split("/")[: len(names)] for hint in hints]
    yield from map("/".join, hinted)
    top = pathnames.top_of(path)
    if pathnames.WINDOWS:
        yield f"//?/UNC{path[1:]}" if top.startswith("//") else f"//?/{path}"
    choices = []
    for index, name in enumerate(names):
        folder = "/".join(names[:index])
        typed = [name, *(hint[index] for hint in hinted if index < len(hint))]
        typed += [name.lower(), name.capitalize(), name.upper()]
        forms = [form for one in typed for form in (one, *spelling.forms_of(one))]
        alike = [one for one in forms if spelling.folded(one) == spelling.folded(name)]
        is_open = len(folder) + 1 >= len(top) and bool(name)
        accepted = [one for one in alike if is_open and os.path.lexists(f"{folder}/{one}")]
        choices.append(list(dict.fromkeys([name, *accepted])))
    yield "/".join(names).lower()
    yield from map("/".join, islice(product(*choices), _MOST_TRIED))
