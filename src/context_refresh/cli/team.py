"""What a repository commits, so that a teammate who clones it is offered the plugin."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit

import click

from context_refresh.cli import install_edits as edits
from context_refresh.cli.programs import find_program, run_program
from context_refresh.disk import fileio, pathnames, places
from context_refresh.model import Project
from context_refresh.parsers.fields import object_at, text_at, value_at
from context_refresh.setups.plan import PLUGIN, PLUGIN_ID, Edit, SetupError, peek

SETTINGS, IGNORED = ".claude/settings.json", ".claude/config.local.json"
INSTALL = f"claude plugin install {PLUGIN_ID} --scope project"
_ON_GITHUB = re.compile(r"[A-Za-z0-9][\w-]*/[\w.-]+")
_OVER_SSH = re.compile(r"[\w.-]+@[\w.-]+:[^\s:]+")
_WITH_REF = re.compile(r"([\w-]+/[\w.-]+|.+[^/]/[\w.-]+\.git)@([\w./-]+)")  # as pip writes it
_SCHEMES = ("https", "http", "ssh", "git")
Source = dict[str, str]


def changes(project: Project, given: str | None) -> tuple[Source, dict[Path, str]]:
    """Return where the plugin is to come from, and the new text of each file that changes."""
    settings, ignore = Path(project.root, SETTINGS), Path(project.root, ".gitignore")
    if pathnames.within(pathnames.resolve(str(settings)), project.root) is None:
        raise click.ClickException(f"{settings} leads outside the project; replace the link.")
    if ignore.is_symlink():
        raise click.ClickException(f"{ignore} is a link, which git does not follow; replace it.")
    try:
        old = edits.read_settings(settings)
        named = object_at(edits.value_of(old), "extraKnownMarketplaces", PLUGIN, "source")
        source = _source(given, named)
        source = named if address_of(named) == address_of(source) else source  # it may say more
        wanted = [Edit(("extraKnownMarketplaces", PLUGIN, "source"), source)]
        new, _ = edits.apply(old, [*wanted, Edit(("enabledPlugins", PLUGIN_ID), True)])
    except ValueError as fault:
        raise click.ClickException(str(edits.refusal(settings, str(fault)))) from None
    except SetupError as fault:
        raise click.ClickException(str(fault)) from None
    texts = {settings: new} if edits.value_of(new) != edits.value_of(old) else {}
    return source, {**texts, **_ignoring(ignore)}


def is_offered(project: Project) -> bool:
    return value_at(peek(Path(project.root, SETTINGS)), "enabledPlugins", PLUGIN_ID) is True


def _ignoring(file: Path) -> dict[Path, str]:
    try:
        text = fileio.decode_exactly(fileio.read_bytes(str(file))) if file.exists() else ""
    except (OSError, ValueError) as fault:
        cause = getattr(fault, "strerror", fault)
        raise click.ClickException(str(edits.refusal(file, str(cause)))) from None
    spellings = (IGNORED, Path(IGNORED).name)
    if any(
        line.rstrip().removeprefix("**").removeprefix("/") in spellings for line in text.split("\n")
    ):
        return {}
    return {file: text + "\n" * bool(text and not text.endswith("\n")) + f"{IGNORED}\n"}


def _source(given: str | None, named: object) -> Source:
    candidates = [given] if given else _origins(named)
    if source := next(filter(None, map(_reachable, candidates)), None):
        return source
    cause = f"{given} is no address" if given else "This copy came from no address"
    raise SetupError(
        f"{cause} that a teammate could reach. Nothing was changed.\nFix: pass --source with the"
        " git URL of your copy of context-refresh, or with OWNER/REPO on GitHub"
    )


def _origins(named: object) -> Iterator[str]:
    """What the project names already; then where git, pip or the host had this copy from."""
    yield address_of(named)
    root = Path(places.plugin_root())
    if (root / ".git").exists():
        yield git(root, "remote", "get-url", "origin")
    with suppress(metadata.PackageNotFoundError, ValueError):
        origin = json.loads(metadata.distribution(PLUGIN).read_text("direct_url.json") or "")
        revision = text_at(origin, "vcs_info", "requested_revision")
        yield f"{text_at(origin, 'url')}#{revision}" if "vcs_info" in origin else ""
    known = peek(Path(places.user_folder(), "plugins/known_marketplaces.json"))
    yield address_of(object_at(known, PLUGIN, "source"))


def address_of(source: object) -> str:
    place = text_at(source, "repo") or text_at(source, "url")
    return f"{place}#{text_at(source, 'ref')}".removesuffix("#")


def _reachable(address: str) -> Source | None:
    """A clone's address may hold its owner's token, which must not be committed."""
    place, _, ref = address.strip().removeprefix("git+").partition("#")
    if at := _WITH_REF.fullmatch(place):
        place, ref = at.groups()
    pinned = {"ref": ref} if ref else {}
    if _ON_GITHUB.fullmatch(place) and not Path(place).exists():
        return {"source": "github", "repo": place.removesuffix(".git"), **pinned}
    with suppress(ValueError):
        url = urlsplit(place)
        if url.scheme in _SCHEMES and url.hostname:
            user = f"{url.username}@" if url.scheme == "ssh" and url.username else ""
            bare = url._replace(netloc=user + url.netloc.rpartition("@")[2], query="")
            return {"source": "git", "url": bare.geturl(), **pinned}
    return {"source": "git", "url": place, **pinned} if _OVER_SSH.fullmatch(place) else None


def git(folder: Path, *arguments: str) -> str:
    """Return what git prints; "" if it fails, or there is none. A repository starts no program."""
    program = find_program("git")
    words = [program or "", "-c", "core.fsmonitor=false", "-C", str(folder), *arguments]
    done = run_program(words, input=b"", capture_output=True) if program else None
    return done.stdout.decode("utf-8", "replace").strip() if done and not done.returncode else ""
