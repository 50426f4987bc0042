"""What a conversation knows that no file holds. `conversation.Memory` is the way in."""
