"""The pure core: `step.step` turns a ledger and an event's facts into a new ledger and a plan."""
