"""`simulate`: the real engine on made-up or recorded conversations, with no model."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any, TypeVar

import click

from context_refresh import hosts
from context_refresh.audit import finding
from context_refresh.cli.common import (
    json_option,
    print_json,
    project_at,
    project_option,
    say,
    warn,
)
from context_refresh.cli.simulation import report
from context_refresh.cli.simulation.made_up import Shape, play_made_up
from context_refresh.cli.simulation.replay import UnplayableError, replay
from context_refresh.cli.simulation.run import Result, Setup
from context_refresh.cli.survey import host_option
from context_refresh.config.load import load_settings
from context_refresh.disk import pathnames
from context_refresh.disk.reader import Reader

Command = TypeVar("Command", bound=Callable[..., Any])
_MOST_STEPS = 200_000


def _count(name: str, default: int | None, meaning: str) -> Callable[[Command], Command]:
    return click.option(
        name,
        type=click.IntRange(0, 10**7),
        metavar="N",
        default=default,
        help=meaning,
        show_default=True,
    )


@click.command()
@project_option
@host_option
@click.option(
    "--interval",
    type=click.IntRange(1, 10**6),
    metavar="N",
    help="Try this periodicRefresh.interval, without changing the config.",
)
@_count("--prompts", None, "The conversation's length.  [default: two intervals and 5]")
@_count("--tools-per-prompt", 3, "Tool calls after each prompt.")
@_count("--seconds-per-prompt", 30, "Time from one prompt to the next.")
@_count("--tokens-per-prompt", 2500, "How much each prompt adds to the conversation.")
@click.option(
    "--transcript",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="F",
    help="Replay this transcript instead, under the present rules.",
)
@click.option(
    "--transcripts",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="Replay every transcript in this folder, and add them up.",
)
@click.option("--history", is_flag=True, help="Replay the project's own past conversations.")
@json_option
def simulate(
    folder: Path,
    host: str,
    interval: int | None,
    transcript: Path | None,
    transcripts: Path | None,
    history: bool,
    as_json: bool,
    **shape: int,
) -> None:
    """Show when refreshes would come, and what they would cost. Nothing is stored."""
    if sum(map(bool, (transcript, transcripts, history))) > 1:
        raise click.UsageError("Give just one of --transcript, --transcripts and --history.")
    setup = _setup(folder, host, interval)
    if transcripts or history:
        _show_history(setup, _in_folder(transcripts) if transcripts else _own(setup), as_json)
        return
    result = _recorded(setup, transcript) if transcript else _made_up(setup, shape)
    warn(result.problems)
    if as_json:
        print_json(report.json_for_one(result, setup.settings))
    else:
        say("\n".join(report.text_for_one(result, setup.settings)))


def _setup(folder: Path, host: str, interval: int | None) -> Setup:
    project = project_at(folder)
    loaded = load_settings(project, Reader([project.root, project.checkout]))
    settings = loaded.settings_with(interval=interval) if interval else loaded.settings
    return Setup(hosts.load(host), pathnames.absolute(str(folder)), project.root, settings)


def _made_up(setup: Setup, shape: dict[str, int]) -> Result:
    if shape["prompts"] is None:
        shape["prompts"] = min(2 * setup.settings.interval * setup.settings.pace + 5, 1000)
    if shape["prompts"] * (shape["tools_per_prompt"] + 1) > _MOST_STEPS:
        raise click.UsageError(f"That is more than {_MOST_STEPS:,} events; ask for fewer.")
    return play_made_up(setup, Shape(**shape))


def _recorded(setup: Setup, file: Path) -> Result:
    try:
        return replay(setup, file, must_be_whole=False)
    except UnplayableError as error:
        raise click.ClickException(f"{file} {error}") from None


def _in_folder(folder: Path) -> dict[str, Path]:
    # A subagent's transcript is played with its conversation's.
    files = sorted(file for file in folder.rglob("*.jsonl") if not file.name.startswith("agent-"))
    if not files:
        raise click.ClickException(f"{folder} holds no transcripts (*.jsonl).")
    return {file.relative_to(folder).as_posix(): file for file in files}


def _own(setup: Setup) -> dict[str, Path]:
    records = finding.of_project(project_at(Path(setup.folder)))
    files = {it.name: Path(it.file) for it in records if it.host == setup.host.NAME}
    if not files:
        raise click.ClickException(f"This project has no past conversation in {setup.host.NAME}.")
    return files


def _show_history(setup: Setup, files: dict[str, Path], as_json: bool) -> None:
    results, skipped = {}, {}
    bar = click.progressbar(files, label="Replaying", file=sys.stderr)
    with bar if sys.stderr.isatty() else nullcontext(files) as names:
        for name in names:
            try:
                results[name] = replay(setup, files[name], must_be_whole=True)
            except UnplayableError as error:
                skipped[name] = str(error)
    warn(dict.fromkeys(problem for result in results.values() for problem in result.problems))
    if as_json:
        print_json(report.json_for_many(results, skipped, setup.settings))
    else:
        say("\n".join(report.text_for_many(results, skipped, setup.settings)))
    if not results:
        sys.exit(1)
