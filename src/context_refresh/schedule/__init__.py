"""The triggers: pure functions that say what is due, and why."""
