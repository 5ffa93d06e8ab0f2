"""Translating between the names in analysis.json and the attributes of today's classes."""

from dataclasses import fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Any, get_args, get_type_hints

from rfviz.analysis.project.schema import NAMES


@cache
def _is_class(kind: Any) -> bool:
    return is_dataclass(kind)


@cache
def saved_names(kind: Any) -> list[tuple[str, str, Any]]:
    """Return a dataclass's names in the file, each with its attribute and that one's type."""
    hints = get_type_hints(kind)
    types = {field.name: hints[field.name] for field in fields(kind)}
    entries = NAMES[kind].split() if kind in NAMES else types
    pairs = [(entry.partition("=")[0], entry.rpartition("=")[2]) for entry in entries]
    return [(name, attribute, types[attribute]) for name, attribute in pairs]


@cache
def _differs(kind: Any) -> bool:
    """Return whether anything within this type is saved under another name, or is not saved."""
    if not _is_class(kind):
        return any(map(_differs, get_args(kind)))
    names = saved_names(kind)
    is_renamed = any(name != attribute or _differs(inner) for name, attribute, inner in names)
    return is_renamed or len(names) < len(fields(kind))


def translated(value: Any, kind: Any, *, saving: bool) -> Any:
    """Return the plain JSON of a `kind` under the file's names if `saving`, or else under ours."""
    if value is None or not _differs(kind):
        return value
    if _is_class(kind):
        result = {}
        for name, attribute, inner in saved_names(kind):
            source, target = (attribute, name) if saving else (name, attribute)
            if source in value:
                result[target] = translated(value[source], inner, saving=saving)
        return result
    inner = next(filter(_differs, get_args(kind)))
    if isinstance(kind, UnionType):
        return translated(value, inner, saving=saving)
    if isinstance(value, dict):
        return {key: translated(item, inner, saving=saving) for key, item in value.items()}
    return [translated(item, inner, saving=saving) for item in value]
