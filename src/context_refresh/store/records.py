"""Records to JSON and back. What is read is checked against the annotations, so the core can
trust it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import is_dataclass
from enum import Enum
from functools import cache
from typing import Any, TypeVar, get_args, get_origin

Record = TypeVar("Record")

_LARGEST = 10**11  # no count, offset or time comes near it


def to_json(value: Any) -> Any:
    """A NamedTuple's fields are left out where they have their default."""
    if isinstance(value, (str, int, float)):
        return value
    if is_dataclass(value):
        value = vars(value)
    elif (defaults := getattr(value, "_field_defaults", None)) is not None:
        fields = value._asdict().items()
        value = {name: it for name, it in fields if name not in defaults or defaults[name] != it}
    if isinstance(value, Mapping):
        return {key: to_json(inner) for key, inner in value.items()}
    return [to_json(inner) for inner in value]


def from_json(kind: type[Record], value: object) -> Record:
    """Return the record; ValueError if the value is not one."""
    record: Record = _reader(kind)(value)  # type: ignore[arg-type]
    return record


@cache
def _reader(kind: Any) -> Callable[[object], Any]:
    container = get_origin(kind)
    if container in (dict, Mapping):
        inner = _reader(get_args(kind)[1])
        return lambda value: {key: inner(it) for key, it in _checked(dict, value).items()}
    if container in (list, Sequence):
        inner, make = _reader(get_args(kind)[0]), list if container is list else tuple
        return lambda value: make(map(inner, _checked(list, value)))
    if kind in (str, bool, int, float):
        return lambda value: _checked(kind, value)
    return kind if issubclass(kind, Enum) else _record_reader(kind)


def _record_reader(kind: Any) -> Callable[[object], Any]:
    readers = {name: _reader(annotation) for name, annotation in kind.__annotations__.items()}

    def read(value: object) -> Any:
        given = _checked(dict, value)
        fields = {name: readers[name](it) for name, it in given.items() if name in readers}
        try:
            return kind(**fields)
        except TypeError as error:  # a field is missing
            raise ValueError(error) from None

    return read


def _checked(kind: type, value: Any) -> Any:
    is_of_kind = type(value) is kind or (kind is float and type(value) is int)
    if not is_of_kind or (kind in (int, float) and not abs(value) < _LARGEST):
        raise ValueError(f"not a {kind.__name__}")
    return value
