"""An event's I/O: `turn` answers a hook, and `engine` runs the core on what `gather` finds."""
