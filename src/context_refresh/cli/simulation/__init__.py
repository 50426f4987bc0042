"""What `simulate` is made of."""
