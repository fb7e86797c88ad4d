"""Checks entries, and warns about keys that have no effect: unknown ones and repeated ones."""

from collections import Counter
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from core.errors import SceneError
from core.formats.scene_json.entry import Entry, TypedEntry, keys_of
from core.formats.validation import excerpt, format_place, validate
from core.util.text import logger

log = logger(__name__)

AnyEntry = TypeVar("AnyEntry", bound=Entry)


class KeyChecker:
    """Turns the JSON objects of one file into entries."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._reported: set[tuple[type[Entry], str]] = set()

    def object_from_pairs(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        """A hook for the JSON parser, which would drop all but the last of a repeated key in silence."""
        content = dict(pairs)
        if len(content) < len(pairs):
            counts = Counter(key for key, _ in pairs)
            for key in (key for key, count in counts.items() if count > 1):
                log.warning("%s: the key %s is repeated, and only the last is used", self._path, excerpt(key))
        return content

    def entry(self, model: type[AnyEntry], value: Any, *place: str | int) -> AnyEntry:
        entry = validate(model, value, *place)
        self._warn_of_unknown_keys(entry, *place)
        return entry

    def typed_entry(self, models: Mapping[str, type[AnyEntry]], value: Any, *place: str | int) -> AnyEntry:
        """Check `value` against the model that its `TYPE` names, in any letter case."""
        wanted = validate(TypedEntry, value, *place).type
        for name, model in models.items():
            if name.lower() == wanted.lower():
                return self.entry(model, value, *place)
        where = format_place((*place, "TYPE"))
        raise SceneError(f"{where}: unknown type {excerpt(wanted)}; the types are {', '.join(models)}")

    def _warn_of_unknown_keys(self, entry: Entry, *place: str | int) -> None:
        model = type(entry)
        keys = keys_of(model)
        known = {key.upper(): key for key in keys.values()}
        for key in entry.model_extra or ():
            # A fork may add its key to every object, and one warning says enough.
            if (model, key) not in self._reported:
                self._reported.add((model, key))
                similar = get_close_matches(key.upper(), known, n=1, cutoff=0.75)
                hint = f"; did you mean {known[similar[0]]}?" if similar else ""
                log.warning("%s: %s: unknown key, ignored%s", self._path, format_place((*place, key)), hint)
        for name, key in keys.items():
            value = getattr(entry, name)
            if isinstance(value, Entry):
                self._warn_of_unknown_keys(value, *place, key)
            elif isinstance(value, list | dict):
                for step, item in enumerate(value) if isinstance(value, list) else value.items():
                    if isinstance(item, Entry):
                        self._warn_of_unknown_keys(item, *place, key, step)
