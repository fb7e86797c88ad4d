"""Changing the JSON objects of a source without touching the source."""

from collections.abc import Iterable, Mapping
from typing import Any

from core.settings import Unstated

Json = dict[str, Any]


def without(entry: Mapping[str, Any], keys: Iterable[str]) -> Json:
    dropped = set(keys)
    return {key: value for key, value in entry.items() if key not in dropped}


def updated(entry: Mapping[str, Any], values: Mapping[str, Any], defaults: Mapping[str, Any]) -> Json:
    """Give the entry with `values`, in its own order. A default is left out, unless it spells that out."""
    spelled_out = {key for key, default in defaults.items() if key in entry and entry[key] == default}
    implied = {key for key, default in defaults.items() if values[key] == default}
    return without({**entry, **values}, implied - spelled_out)


def without_unstated(entry: Mapping[str, Any]) -> Json:
    """Leave out the settings that nobody has stated, since writing them would state them."""
    return {key: value for key, value in entry.items() if not isinstance(value, Unstated)}


def with_sections(entry: Mapping[str, Any], sections: Mapping[str, Any]) -> Json:
    """Give the entry with those of the lists and objects that are not empty."""
    return without({**entry, **sections}, (key for key, section in sections.items() if not section))
