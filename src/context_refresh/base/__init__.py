"""Text, parsers and system calls that know nothing of the product."""
