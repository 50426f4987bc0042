"""What `status` and `stats` say of a conversation."""
