"""What each agent has been given, and where that is kept."""
