"""Patterns in which only `*` is special."""


def wildcard(pattern: str, text: str) -> bool:
    """Say whether the whole text matches the pattern."""
    if "*" not in pattern:
        return pattern == text
    pieces = pattern.split("*")
    position, end = len(pieces[0]), len(text) - len(pieces[-1])
    if not text.endswith(pieces[-1]) or not text.startswith(pieces[0]) or position > end:
        return False
    for piece in pieces[1:-1]:
        position = text.find(piece, position, end)
        if position < 0:
            return False
        position += len(piece)
    return True
