"""An audit as text, for a terminal and for the slash command."""

from typing import Any

from context_refresh.reports.wording import table
from context_refresh.text.strings import counted, one_line

_BAR = 20
_MOST_SKIPPED = 3


def audit_text(report: dict[str, Any], most_evidence: int) -> str:
    checks = report["checks"]
    lines = [*summary_of(report), ""]
    rows = [
        (it["name"], it["chances"], it["breaches"], _bar(it["rate"]), *rates_of(it))
        for it in checks
    ]
    heading = ("check", "chances", "breaches", "", "rate", "without the plugin", "with it")
    lines += table([heading, *rows]) if rows else []
    for check in (check for check in checks if check["breaches"]):
        lines += ["", f"{check['name']}: {one_line(check['rule'], 160)}"]
        lines += [f"  {holds_of(check)}"] if check["holds"] else []
        for evidence in reversed(check["evidence"][-most_evidence:]):
            when = f"{time_of(evidence)}  {one_line(evidence['session'], 36)}"
            lines += [f"  {when}  {one_line(evidence['call'], 70)}", f"    {story_of(evidence)}"]
        if (earlier := check["breaches"] - most_evidence) > 0:
            lines.append(f"  and {earlier:,} earlier")
    for skipped in report["skipped_transcripts"][:_MOST_SKIPPED]:
        lines += ["", f"Skipped: {one_line(skipped['file'])} {skipped['why']}."]
    return "\n".join(lines).strip()


def summary_of(report: dict[str, Any]) -> list[str]:
    breaches = sum(check["breaches"] for check in report["checks"])
    found = f"{breaches:,} {'breach' if breaches == 1 else 'breaches'}"
    skipped = f" Skipped {counted(report['skipped'], 'transcript')}." if report["skipped"] else ""
    where = counted(report["conversations"], "conversation")
    if not (report["checks"] or report["suggested"]):
        return ["There is no check that works, so nothing was audited."]
    if not report["checks"]:
        return [
            "There are no checks yet, and your rules list no command to suggest one from.",
            "/context-refresh:checks has your agent draft some.",
        ]
    lines = [f"{found} of {counted(len(report['checks']), 'check')} in {where}.{skipped}"]
    if report["suggested"]:
        lines.append(
            "There are no checks yet, so these are the suggested ones;"
            " /context-refresh:checks adds them, as does `checks suggest --write`."
        )
    return lines


def rates_of(check: dict[str, Any]) -> list[str]:
    """Return the rate in all, without the plugin, and with it."""
    groups = [check["without_plugin"], check["with_plugin"]]
    each = [
        f"{percent(it['rate'])} of {it['chances']:,}" if it["chances"] else "-" for it in groups
    ]
    return [percent(check["rate"]), *each]


def percent(rate: Any) -> str:
    return "-" if rate is None else "<1%" if 0 < rate < 0.01 else f"{rate:.0%}"


def holds_of(check: dict[str, Any]) -> str:
    return (
        f"After {check['kept_after_hold']} of {counted(check['holds'], 'hold')}, the rule was kept."
    )


def time_of(evidence: dict[str, Any]) -> str:
    return (evidence["time"] or "")[:16].replace("T", " ")


def story_of(evidence: dict[str, Any]) -> str:
    back = evidence["tokens_back"]
    view = "in view" if evidence["in_view"] else "not found in view"
    view += "" if back is None else f", {back:,} tokens back"
    after = "kept" if evidence["kept_after_hold"] else "not kept"
    held = f" It was held, and the rule was then {after}." if evidence["held"] else ""
    seen = evidence["seen"]
    return f"{seen[:1].upper()}{seen[1:]}. The rule was {view}.{held}"


def _bar(rate: Any) -> str:
    broken = max(round((rate or 0) * _BAR), bool(rate))
    return "" if rate is None else "█" * broken + "·" * (_BAR - broken)
