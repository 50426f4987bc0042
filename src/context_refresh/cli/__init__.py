"""The command line. Nothing here runs in a hook."""
