"""Rule files: ours, the host's own, and other tools'."""
