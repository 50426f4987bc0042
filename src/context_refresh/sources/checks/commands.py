"""The answers to /context-refresh:audit and /context-refresh:checks."""

import time

from context_refresh.audit import finding
from context_refresh.audit.run import Audit
from context_refresh.core.facts import Catalog
from context_refresh.disk import places
from context_refresh.model import HostLoads
from context_refresh.reports.audit_text import audit_text
from context_refresh.reports.check_list import checks_in, checks_text, is_about_checks
from context_refresh.sources.checks.drafts import drafts_for

_SECONDS = 2.0  # of a hook's five
_EVIDENCE_SHOWN = 2


def loaded_at_start(catalog: Catalog) -> str:
    return "\n".join(item.text for item in catalog.items if item.host_loads is HostLoads.AT_START)


def audit_answer(catalog: Catalog, host: str, arguments: str) -> str:
    """Cover the latest conversations, as far as a hook has time to."""
    deadline, checks = time.monotonic() + _SECONDS, checks_in(catalog)
    is_suggested = not (checks or any(map(is_about_checks, catalog.problems)))
    checks = [draft.check for draft in drafts_for(catalog)] if is_suggested else checks
    days = next((int(it) for it in arguments.split() if it.isdecimal() and len(it) < 6), None)
    run = Audit(checks, catalog.project, lambda it: loaded_at_start(catalog) * (it == host), days)
    is_whole = True
    try:
        records = finding.of_project(catalog.project, deadline - _SECONDS / 2)
        for record in finding.in_order(records, days):
            run.play(record, deadline)
    except TimeoutError:
        is_whole = False
    text = audit_text({**run.report(), "suggested": is_suggested}, _EVIDENCE_SHOWN)
    more = "With all the evidence" if is_whole else "There was no time for more. For all of them"
    return f"{text}\n\n{more}, in a terminal: {places.command()} audit --html audit.html"


def checks_answer(catalog: Catalog) -> str:
    files = [it.path for it in catalog.items if it.tier.has_moments and not it.same_as]
    drafts = "".join(draft.text for draft in drafts_for(catalog))
    paragraphs = [
        checks_text(checks_in(catalog)),
        *map(str, filter(is_about_checks, catalog.problems)),
        f"Drafted from the commands that the rules list:\n{drafts}".strip() if drafts else "",
        f"Rule files: {', '.join(files[:50]) or 'none'}",
        f"The command line: {places.command()}",
    ]
    return "\n\n".join(filter(None, paragraphs))
