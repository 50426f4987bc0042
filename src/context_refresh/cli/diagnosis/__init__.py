"""What `doctor` looks into: the hooks, the mistakes in rules, and what is worth advice."""
