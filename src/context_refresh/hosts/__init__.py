"""One adapter for each coding agent. An adapter translates and decides nothing."""
