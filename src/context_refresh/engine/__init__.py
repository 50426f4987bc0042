"""One event, from start to end."""
