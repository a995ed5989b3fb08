"""Which values a field takes, and what is said about those that it does not."""

import operator
from collections.abc import Iterable, Mapping
from typing import Any

from ffts_construct.errors import FieldError, did_you_mean, quoted
from ffts_construct.layout.table import Field


def checked(field: Field, value: Any) -> Any:
    """The value as the field stores it: a name as its number, a short array padded with 0."""
    if field.count == 1:
        if type(value) is int and 0 <= value <= field.maximum:
            return value
        return _integer(field, field.name, value)
    if isinstance(value, str | bytes | Mapping | set) or not isinstance(value, Iterable):
        raise _refusal(field, value, f"{field.name} is {quoted(value)}, not a list of integers")
    items = list(value)
    if len(items) > field.count:
        message = f"{field.name} has {len(items)} items; it holds {field.count}"
        raise _refusal(field, value, message)
    for index, item in enumerate(items):
        if type(item) is not int or not 0 <= item <= field.maximum:
            items[index] = _integer(field, f"{field.name}[{index}]", item)
    return items + [0] * (field.count - len(items))


def _integer(field: Field, label: str, value: Any) -> int:
    allowed = f"0..{field.maximum}"
    if isinstance(value, str) and field.values:
        for number, name in field.values.items():
            if name == value.upper():
                return number
        hint = did_you_mean(value, field.values.values())
        message = f"{label} is {quoted(value)}, neither one of its names nor in {allowed}{hint}"
        raise _refusal(field, value, message)
    try:
        if isinstance(value, bool):
            raise TypeError
        number = operator.index(value)
    except TypeError:
        message = f"{label} is {quoted(value)}, not an integer in {allowed}"
        raise _refusal(field, value, message) from None
    if not 0 <= number <= field.maximum:
        raise _refusal(field, value, f"{label} is {quoted(number)}, outside {allowed}")
    return number


def _refusal(field: Field, value: Any, message: str) -> FieldError:
    return FieldError(message, field=field.name, value=value)
