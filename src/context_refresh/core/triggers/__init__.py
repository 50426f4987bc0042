"""The reasons that an item is due. Among equals, the first to find something names the delivery."""

from context_refresh.core.triggers import (
    before_tool,
    change,
    check,
    interval,
    moment,
    opening,
    scope_change,
    task_transition,
    time_based,
    tokens,
    tool_calls,
    unrestored,
    user_indication,
    user_request,
    watch,
)

TRIGGERS = (
    opening.TRIGGER,
    unrestored.TRIGGER,
    user_request.TRIGGER,
    interval.TRIGGER,
    tool_calls.TRIGGER,
    tokens.TRIGGER,
    time_based.TRIGGER,
    user_indication.TRIGGER,
    change.TRIGGER,
    watch.TRIGGER,
    scope_change.TRIGGER,
    task_transition.TRIGGER,
    moment.TRIGGER,
    check.TRIGGER,
    before_tool.TRIGGER,
)
