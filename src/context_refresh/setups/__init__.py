"""What installing takes in each host."""
