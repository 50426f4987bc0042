"""Reads one YAML document as PyYAML's safe_load does, for hooks that have no PyYAML.

Left out: tags other than `!!str`, values that contain themselves, and line ends other than LF.
Timestamps stay strings.
"""

from __future__ import annotations

from context_refresh.parsers.yaml_cursor import Cursor, YamlError
from context_refresh.parsers.yaml_scalars import resolve

__all__ = ["YamlError", "loads"]

MAX_DEPTH = 64
MAX_EXPANSION = 1_000_000  # characters and values that aliases may add

_MERGE = object()  # the key `<<`


def loads(text: str, *, text_keys: bool = False) -> object:
    """Return the document's value. With `text_keys`, a top-level key such as `on` stays text."""
    return _Reader(text, text_keys).document()


class _Reader(Cursor):
    __slots__ = ("anchors", "deepest", "depth", "expansion", "size", "text_keys")

    def __init__(self, text: str, text_keys: bool) -> None:
        super().__init__(text)
        self.text_keys = text_keys
        self.anchors: dict[str, tuple[object, int, int]] = {}  # the value, its size and its height
        self.depth = self.deepest = self.size = self.expansion = 0

    def document(self) -> object:
        while self.line.startswith("%"):
            self.start_at(self.row + 1)
        if not self.character and self.line.startswith("---"):
            self.move_to(3)
        value = self._node(-1)
        if self.character:
            raise self._misplaced()
        while not self.character and self.line.startswith("..."):
            self.move_to(3)
        if self.line:
            raise self.error("a second document starts here, and only one is read")
        return value

    def _node(
        self, parent: int, place: str = "value", as_text: bool = False, after_property: bool = False
    ) -> object:
        """Read a value in a block collection that is indented by `parent`.

        Its place is "value" (after `key:`), "entry" (after `-`), "explicit" (after `?` or its
        `:`), "key" (before a colon), "flow" or "flow key".
        """
        self.size += 1
        character = self.character
        if place in ("value", "entry", "explicit"):
            if self.fresh and self._is_outside(parent, place):
                return "" if as_text else None
            if self.fresh or not (place == "value" or after_property):
                if self.at("-"):
                    return self._block_list()
                if self.key_end() >= 0 or self.at("?"):
                    return self._block_map()
            if character in ("|", ">"):
                return self._counted(self.block_scalar(parent))
        if character in ("&", "!"):
            return self._node_with_property(parent, place, as_text)
        return self._inline(parent, place, as_text)

    def _is_outside(self, parent: int, place: str) -> bool:
        if not self.character or self.column < parent:
            return True
        if self.column > parent:
            return False
        return self.character not in "|>" and (place == "entry" or not self.at("-"))

    def _inline(self, parent: int, place: str, as_text: bool) -> object:
        character = self.character
        if character in ("'", '"'):
            return self._counted(self.quoted())
        if character in ("[", "{"):
            return self._flow_collection()
        if character == "*":
            return self._alias()
        in_flow = place.startswith("flow")
        if self.at_plain() and not (in_flow and character in "?:"):
            text = self._counted(self.plain(parent, in_flow))
        elif character in (",]}:" if in_flow else ":"):
            text = ""
        else:
            raise self.error(f"a value that starts with {character} needs quotes")
        if place.endswith("key") and not as_text:
            if text == "<<":
                return _MERGE
            as_text = self.text_keys and self.depth == 1
        return text if as_text else resolve(text)

    def _node_with_property(self, parent: int, place: str, as_text: bool) -> object:
        row, name = self.row, self.name()
        if name[0] == "!" and (name != "!!str" or as_text):
            raise self.error("tags are not read; a value that starts with ! needs quotes", row)
        repeated = name[0] == self.character and not (self.fresh and self.key_end() >= 0)
        if name == "&" or repeated:
            raise self.error("a value that starts with & needs quotes", row)
        size, deepest = self.size, self.deepest
        self.deepest = self.depth
        value = self._node(parent, place, as_text or name == "!!str", after_property=True)
        if name[0] == "&":
            self.anchors[name[1:]] = (value, self.size - size, self.deepest - self.depth)
        self.deepest = max(self.deepest, deepest)
        return value

    def _alias(self) -> object:
        row, name = self.row, self.name()[1:]
        if name not in self.anchors:
            raise self.error("a value that starts with * needs quotes, or an anchor above it", row)
        value, size, height = self.anchors[name]
        self.size += size
        self.expansion += size
        if self.expansion > MAX_EXPANSION:
            raise self.error(f"aliases expand to over {MAX_EXPANSION:,} characters", row)
        self._reach(self.depth + height)
        return value

    def _block_list(self) -> list[object]:
        indent = self._open()
        entries = []
        while True:
            if "\t" in self.line[:indent]:
                raise self._misplaced()
            self.move_to(indent + 1)
            entries.append(self._node(indent, "entry"))
            if not (self._continues(indent) and self.at("-")):
                self.depth -= 1
                return entries

    def _block_map(self) -> dict[object, object]:
        indent = self._open()
        pairs = []
        while True:
            if "\t" in self.line[:indent]:
                raise self._misplaced()
            row = self.row
            if self.character == "?" and self.at("?"):
                self.move_to(indent + 1)
                key, value = self._node(indent, "explicit"), None
                if self._continues(indent) and self.at(":"):
                    self.move_to(indent + 1)
                    value = self._node(indent, "explicit")
            else:
                key, value = self._pair(indent)
            pairs.append((key, value, row))
            if not self._continues(indent):
                self.depth -= 1
                return self._mapping(pairs)

    def _pair(self, indent: int) -> tuple[object, object]:
        """Read `key: value`, with short cuts past `_node` for the commonest keys and values."""
        row, colon = self.row, self.key_end()
        if colon < 0:
            raise self.error("this line is not `key: value`")
        if self.character.isalpha():
            text = self._counted(self.line[self.column : colon].rstrip(" \t"))
            key = text if self.text_keys and self.depth == 1 else resolve(text)
        else:
            key = self._node(indent, "key")
            if self.column != colon or self.row != row:
                raise self._misplaced()
        self.move_to(colon + 1)
        if not self.fresh and self.character == '"':
            return key, self._counted(self.quoted())
        if not self.fresh and self.character.isalnum():
            return key, resolve(self._counted(self.plain(indent, False)))
        return key, self._node(indent)

    def _flow_collection(self) -> object:
        opener, first_row = self.character, self.row
        closer = "]" if opener == "[" else "}"
        self.move_to(self._open() + 1)
        entries, pairs = [], []
        while self.character != closer:
            row, explicit = self.row, self.character == "?"
            if explicit:
                self.move_to(self.column + 1)
            elif self.character == ",":
                raise self.error("a comma too many")
            key = self._node(-1, "flow key" if opener == "{" else "flow")
            value, is_pair = None, explicit or self.character == ":"
            if self.character == ":":
                self.move_to(self.column + 1)
                value = self._node(-1, "flow")
            if opener == "{":
                pairs.append((key, value, row))
            else:
                entries.append(self._mapping([(key, value, row)]) if is_pair else key)
            if self.character == ",":
                self.move_to(self.column + 1)
            elif self.character != closer:
                raise self.error(f"a {opener} is never closed, or a comma is missing", first_row)
        self.move_to(self.column + 1)
        self.depth -= 1
        return entries if opener == "[" else self._mapping(pairs)

    def _mapping(self, pairs: list[tuple[object, object, int]]) -> dict[object, object]:
        own: dict[object, object] = {}
        merge_row = 0
        for key, value, row in pairs:
            if key is _MERGE:
                own[key], merge_row = value, row
            elif isinstance(key, (list, dict)):
                raise self.error("a list or a map can't be a key; put it in quotes", row)
            elif isinstance(key, int) and key.bit_length() > 64:  # their hashes can all be equal
                raise self.error("a number this large needs quotes to be a key", row)
            else:
                own[key] = value
        return {**self._merged(own.pop(_MERGE), merge_row), **own} if _MERGE in own else own

    def _merged(self, sources: object, row: int) -> dict[object, object]:
        merged: dict[object, object] = {}
        for source in reversed(sources) if isinstance(sources, list) else [sources]:
            if not isinstance(source, dict):
                raise self.error("<< takes a map, or a list of maps", row)
            merged.update(source)
        return merged

    def _open(self) -> int:
        """Enter a collection, and return its column."""
        self.depth += 1
        self._reach(self.depth)
        return self.column

    def _reach(self, depth: int) -> None:
        if depth > self.deepest:
            self.deepest = depth
            if depth > MAX_DEPTH:
                raise self.error(f"values are nested more than {MAX_DEPTH} deep")

    def _counted(self, text: str) -> str:
        self.size += len(text) + 1
        return text

    def _continues(self, indent: int) -> bool:
        """Say whether the next token belongs to the block collection with this indent."""
        if self.character and (not self.fresh or self.column > indent):
            raise self._misplaced()
        return self.column == indent and bool(self.character)

    def _misplaced(self) -> YamlError:
        if "\t" in self.line[: len(self.line) - len(self.line.lstrip())]:
            return self.error("a tab is used to indent; use spaces")
        if self.fresh:
            return self.error("the indentation does not line up with the lines above")
        if self.character == ":":
            return self.error("a value with a colon in it needs quotes, or the indent is wrong")
        return self.error("text follows the end of a value; put the whole value in quotes")
