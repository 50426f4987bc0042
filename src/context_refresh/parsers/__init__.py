"""JSON with comments, YAML, globs and command lines."""
