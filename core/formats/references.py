"""Finding the files that another file names, which may have been written on another computer."""

import os
import re
import unicodedata
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

ESCAPED_BYTES = re.compile(r"(?:\\x[89a-f][0-9a-f])+")  # What `read_text` leaves of bytes that are not UTF-8.
NOT_ASCII = r"[^\x00-\x7f]+"  # What such bytes can stand for.


def beside(file: Path, reference: str) -> Path:
    """The path that `file` means by `reference`, which may have been written on Windows.

    Windows ignores letter case, and macOS also how an accent is composed. So where a name is missing, its one
    namesake stands for it.
    """
    relative = Path(reference.replace("\\", "/"))
    if reference.startswith(("//", "\\\\")) or os.path.lexists(file.parent / relative):
        return file.parent / relative
    found = file.parent
    for name in relative.parts:
        matches = [name] if os.path.lexists(found / name) else _namesakes(found, name)
        if len(matches) != 1:
            return file.parent / relative
        found /= matches[0]
    return found


def find_asset(file: Path, reference: str) -> Path:
    """Find a file that is named in a format whose exporters write paths of their author's computer.

    Failing that path, it is the file of that name beside `file`, or in a folder beside it. A path on another
    host is never tried, since Windows would connect to it. Unreadable letters stand for any beyond ASCII.
    """
    stated = reference.strip('"')
    reference = stated.replace("\\", "/")
    *folders, name = reference.split("/")
    tails = [name, "/".join([*folders[-1:], name]).lstrip("/"), f"textures/{name}"]
    is_remote = reference.startswith("//") or "://" in reference
    guesses = tails if is_remote else [reference, *tails]
    # Each wrong guess lists a folder, so none is made after the first that is right.
    candidates = chain((beside(file, each) for each in guesses), _sole_match(file.parent, stated))
    return next(filter(os.path.isfile, candidates), None) or beside(file, guesses[0])


def _sole_match(folder: Path, reference: str) -> Iterator[Path]:
    name = re.split(r"[/\\]", ESCAPED_BYTES.sub("\0", reference))[-1]
    if "\0" not in name:
        return
    pattern = re.compile(NOT_ASCII.join(map(re.escape, re.split("\0+", name.lower()))))
    files = (*folder.glob("*"), *folder.glob("*/*"))
    matches = [file for file in files if pattern.fullmatch(unicodedata.normalize("NFC", file.name).lower())]
    if len(matches) == 1:
        yield matches[0]


def _namesakes(folder: Path, name: str) -> list[str]:
    try:
        return [entry.name for entry in folder.iterdir() if _folded(entry.name) == _folded(name)]
    except (OSError, ValueError):
        return []


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()
