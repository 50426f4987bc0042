"""Every source of items. They are asked in this order."""

from context_refresh.sources.checks.source import Checks
from context_refresh.sources.knowledge.source import Knowledge
from context_refresh.sources.memory.source import WorkingMemory
from context_refresh.sources.protocol import Source
from context_refresh.sources.reports import Reports
from context_refresh.sources.rules.source import RuleFiles
from context_refresh.sources.skills import Skills

SOURCES: tuple[type[Source], ...] = (
    RuleFiles,
    Skills,
    Checks,
    Knowledge,
    WorkingMemory,
    Reports,
)
