"""Running the checks over past conversations. Hooks use it too, so it has no dependencies."""
