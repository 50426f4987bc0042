"""Words, Markdown, pasted text and secrets."""
