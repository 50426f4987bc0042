"""An audit as one HTML page, which loads nothing and runs nothing."""

from __future__ import annotations

import re
from html import escape
from typing import Any

from context_refresh.reports import audit_text as words
from context_refresh.text.strings import one_line, printable

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --broken: #d1492e; --kept: #8b97a355; --quiet: #76808a; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.5rem; margin-bottom: 0; overflow-wrap: anywhere; }
h2 { font-size: 1.1rem; margin: 2rem 0 0; }
table { border-collapse: collapse; width: 100%; }
th, td { text-align: left; vertical-align: top; padding: .25rem 1rem .25rem 0; }
.chart td { white-space: nowrap; vertical-align: middle; }
.chart td.bar { width: 45%; }
.chart tbody, details tr { border-top: 1px solid var(--kept); }
svg { display: block; width: 100%; height: 1rem; }
.broken { fill: var(--broken); } .kept { fill: var(--kept); }
.quiet { color: var(--quiet); }
details td:first-child { white-space: nowrap; }
code, p { overflow-wrap: anywhere; } summary { cursor: pointer; }
</style>"""
_GROUPS = {"without_plugin": "without the plugin", "with_plugin": "with the plugin"}


def page(report: dict[str, Any], project_name: str) -> str:
    title = _text(f"Rules broken in {project_name}")
    checks = report["checks"]
    parts = [_HEAD, f"<title>{title}</title>", f"<h1>{title}</h1>"]
    parts += [f'<p class="quiet">{_text(line)}</p>' for line in words.summary_of(report)]
    parts += ['<table class="chart">', *map(_chart_rows, checks), "</table>"]
    parts += [_section(check) for check in checks if check["breaches"]]
    for skipped in report["skipped_transcripts"]:
        parts.append(
            f'<p class="quiet">Skipped: {_text(skipped["file"])} {_text(skipped["why"])}.</p>'
        )
    return "\n".join(parts) + "\n"


def _text(text: str) -> str:
    return escape(printable(text))


def _prose(text: str) -> str:
    return re.sub("`([^`]+)`", r"<code>\1</code>", _text(text))


def _chart_rows(check: dict[str, Any]) -> str:
    rows = [_bar(label, check[key]) for key, label in _GROUPS.items() if check[key]["chances"]]
    rows = rows or ['<td class="quiet" colspan="3">no chance came up</td>']
    name = f'<th scope="rowgroup" rowspan="{len(rows)}">{_text(check["name"])}</th>'
    return f"<tbody><tr>{name}{'</tr><tr>'.join(rows)}</tr></tbody>"


def _bar(label: str, group: dict[str, Any]) -> str:
    share = words.percent(group["rate"])
    figures = _text(f"{share} broken: {group['breaches']:,} of {group['chances']:,}")
    return (
        f'<td class="quiet">{label}</td><td class="bar"><svg role="img" aria-label="{figures}">'
        '<rect class="kept" width="100%" height="100%"/>'
        f'<rect class="broken" width="{group["rate"]:.2%}" height="100%"/></svg></td>'
        f"<td>{figures}</td>"
    )


def _section(check: dict[str, Any]) -> str:
    rows = [
        f'<tr><td>{_text(words.time_of(it))}<br><span class="quiet" title="{_text(it["session"])}">'
        f"{_text(it['session'][:8])}</span></td><td><code>{_text(one_line(it['call'], 160))}</code>"
        f'<br><span class="quiet">{_prose(words.story_of(it))}</span></td></tr>'
        for it in reversed(check["evidence"])
    ]
    about = [one_line(check["rule"], 400), words.holds_of(check) if check["holds"] else ""]
    which = "The evidence" if len(rows) == check["breaches"] else "The latest evidence"
    return "\n".join(
        [
            f"<h2>{_text(check['name'])}</h2>",
            f"<p>{_prose(' '.join(about))}</p>",
            f"<details{' open' if len(rows) <= 5 else ''}>",
            f"<summary>{which} ({len(rows):,})</summary>",
            f"<table>{''.join(rows)}</table></details>",
        ]
    )
