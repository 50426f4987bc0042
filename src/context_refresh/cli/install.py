"""`install` and `uninstall`, and what `doctor` asks about them."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import click

from context_refresh import __version__, hosts
from context_refresh.cli import install_store as store
from context_refresh.cli import team
from context_refresh.cli.common import project_at, project_option, say
from context_refresh.cli.install_edits import read_settings
from context_refresh.cli.install_job import Job
from context_refresh.model import Problem, Project
from context_refresh.setups.plan import SetupError
from context_refresh.text.strings import counted, printable

_host_argument = click.argument("host", type=click.Choice(hosts.HOSTS, case_sensitive=False))
_scope_option = click.option(
    "--scope",
    type=click.Choice(["user", "project"]),
    default="user",
    show_default=True,
    help="All your projects, or this one alone.",
)
_dry_run_option = click.option("--dry-run", is_flag=True, help="List the steps; change nothing.")


@click.command()
@_host_argument
@_scope_option
@click.option("--statusline", is_flag=True, help="Add the status line, below one that you have.")
@_dry_run_option
@project_option
def install(host: str, scope: str, statusline: bool, dry_run: bool, folder: Path) -> None:
    """Install the plugin into a coding agent. Run it again after an upgrade."""
    with _refusals():
        root = Path(project_at(folder).root)
        job = Job(host, root if scope == "project" else None)
        _refuse_both_scopes(job, root)
        steps = job.install(statusline, dry_run)
    _list(steps, dry_run)
    if not steps:
        say(f"{job.setup.title} already has the plugin from another source, and keeps that.")
        return
    if job.project:
        say(f"{job.file} names a folder of this machine, so keep that change out of commits.")
    if not dry_run:
        say(f"Installed in {job.setup.title}. It takes effect in the next conversation.")
    if job.setup.advice:
        say(job.setup.advice)


@click.command()
@_host_argument
@_scope_option
@click.option("--purge", is_flag=True, help="Also erase the state and memory of every project.")
@_dry_run_option
@project_option
def uninstall(host: str, scope: str, purge: bool, dry_run: bool, folder: Path) -> None:
    """Remove the plugin from a coding agent. Memory stays, unless you purge it."""
    with _refusals():
        job = Job(host, Path(project_at(folder).root) if scope == "project" else None)
        steps = job.uninstall(dry_run)
    _list(steps, dry_run)
    if not steps:
        say(f"It is not installed in {job.setup.title} in the {scope} scope.")
    elif not dry_run:
        say(f"Uninstalled from {job.setup.title}.")
    for other in job.others:
        if other["host"] == host and other["project"]:
            say(f"It is still installed for the project {other['project']}.")
    if purge and dry_run:
        _list([f"erase {path}" for path in store.state_and_memory()], dry_run)
    elif purge:
        stored = store.state_and_memory()
        store.erase(stored)
        say(f"Erased state and memory ({counted(len(stored), 'item')}).")


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except SetupError as error:
        raise click.ClickException(printable(str(error))) from None


def _list(steps: list[str], dry_run: bool) -> None:
    for step in steps:
        say(f"Would {step}" if dry_run else f"- {step}")


def _refuse_both_scopes(job: Job, root: Path) -> None:
    if not job.setup.scopes_add_up:
        return
    recorded = [Path(r["project"]) for r in job.others if r["host"] == job.host and r["project"]]
    for other in _jobs(job.host, [None] if job.project else [root, *recorded]):
        if other.file != job.file and other.is_registered():
            where = other.project or "all your projects"
            fix = _command("uninstall", other) + (f' --project "{where}"' if other.project else "")
            cause = f"It is installed for {where}, and with both scopes every hook would run twice"
            raise SetupError(f"{cause}.\nFix: first run {fix}")


def _command(verb: str, job: Job) -> str:
    return f"context-refresh {verb} {job.host}{' --scope project' if job.project else ''}"


def _jobs(host: str, projects: list[Path | None]) -> Iterator[Job]:
    for project in projects:
        with suppress(SetupError):  # the host has no such scope, or our record is unreadable
            yield Job(host, project)


def _all_jobs(project: Project) -> Iterator[Job]:
    for host in hosts.HOSTS:
        yield from _jobs(host, [None, Path(project.root)])


def installed_hosts(project: Project) -> list[str]:
    return list(dict.fromkeys(job.host for job in _all_jobs(project) if job.is_registered()))


def running_copies(project: Project) -> list[tuple[str, Path]]:
    """Return each host that has the plugin, with the folder whose hooks it runs."""
    jobs = (job for job in _all_jobs(project) if job.is_registered())
    return list(dict.fromkeys((job.host, folder) for job in jobs for folder in _folders(job)))


def _folders(job: Job) -> Sequence[Path]:
    return job.setup.folders() if job.setup.folders else [store.plugin_copy()]


def check_installs(project: Project) -> list[Problem]:
    """Return what keeps an install from working. It reads files, and starts no host."""
    try:
        store.read_installs()
    except SetupError as error:
        return [_as_problem(error)]
    found = [_check(job) for job in _all_jobs(project) if job.record or job.is_registered()]
    found.append(_unreadable(Path(project.root, team.SETTINGS)))
    return [problem for problem in found if problem]


def _unreadable(settings: Path) -> Problem | None:
    try:
        read_settings(settings)
    except SetupError as error:
        return _as_problem(error)
    return None


def _check(job: Job) -> Problem | None:
    file, title, again = str(job.file), job.setup.title, _command("install", job)
    if job.file.suffix == ".json" and (problem := _unreadable(job.file)):
        return problem
    if fault := job.setup.fault():
        return Problem(file, *fault)
    if not job.is_registered():
        fix = f"{again}, or {_command('uninstall', job)}"
        return Problem(file, f"{title} no longer has the plugin", fix)
    copy, version = str(store.plugin_copy()), store.copied_version()
    is_ours = bool(job.record) or not job.is_from_elsewhere()
    # A record with no path, or a relative one, would have `doctor` run the repository's files.
    entries = {str(it): it / "hooks/entry.py" for it in _folders(job)}
    gone = [it for it, entry in entries.items() if not (entry.is_absolute() and entry.is_file())]
    if gone or (is_ours and not version):
        fix = again if is_ours else "put it back, or uninstall the plugin and install it again"
        return Problem([*gone, copy][0], f"the plugin that {title} runs is missing", fix)
    if not is_ours:
        return None
    if version != __version__:
        return Problem(copy, f"{title} runs release {version}, and this is {__version__}", again)
    return (
        _check_python(job, job.record.get("python")) if job.target.python and job.record else None
    )


def _check_python(job: Job, python: str | None) -> Problem | None:
    """On Windows, hooks name the Python that was there at the install."""
    fix = _command("uninstall" if job.setup.obstacle else "install", job)
    if not python:
        return Problem(str(job.file), f"the hooks in {job.setup.title} need a POSIX shell", fix)
    if not os.path.isfile(python):
        return Problem(python, f"the Python that {job.setup.title} runs is gone", fix)
    return None


def _as_problem(error: SetupError) -> Problem:
    message, _, fix = str(error).replace(" Nothing was changed.", "").partition("\nFix: ")
    file, _, cause = message.partition(": ")
    return Problem(file, cause, fix)
