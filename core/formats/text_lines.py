"""Text files of millions of lines of numbers, handled as arrays of bytes so that Python visits no line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from core.errors import SceneError
from core.formats.validation import excerpt
from core.scene.arrays import Bytes, Integers

BLOCK = 2**20  # The temporary arrays for this many bytes stay in the processor's cache.
NEWLINE, SPACE = b"\n "
COMMENT = re.compile(rb"#.*")
WINDOWS_NAN = re.compile(rb"1\.#(?:IND|QNAN|INF)0*")  # As programs that Visual C++ built print it.


@dataclass(frozen=True)
class Lines:
    """Some of the lines of a file."""

    text: bytes  # Each line ends in a newline.
    numbers: Integers  # The place of each in its file, from 1.

    def __len__(self) -> int:
        return len(self.numbers)

    @cached_property
    def characters(self) -> Bytes:
        return np.frombuffer(self.text, np.uint8)

    @cached_property
    def word_starts(self) -> Integers:
        is_start = self.characters > SPACE
        is_start[1:] &= self.characters[:-1] <= SPACE
        return np.flatnonzero(is_start)

    @cached_property
    def word_counts(self) -> Integers:
        return np.diff(np.searchsorted(self.word_starts, self._ends), prepend=0)

    @cached_property
    def _ends(self) -> Integers:
        return np.flatnonzero(self.characters == NEWLINE)

    @cached_property
    def _first_words(self) -> Integers:
        """Where the first word of each line starts. For a blank line, that is its end."""
        starts = np.append(self.word_starts, 0)[np.cumsum(self.word_counts) - self.word_counts]
        return np.where(self.word_counts > 0, starts, self._ends)

    def start_with(self, prefix: bytes) -> NDArray[np.bool_]:
        """Whether each line does, after its indent. A space in `prefix` stands for any white space."""
        matches = np.ones(len(self), bool)
        for offset, wanted in enumerate(prefix):
            found = self.characters.take(self._first_words + offset, mode="clip")
            matches &= found <= SPACE if wanted == SPACE else found == wanted
        return matches

    def select(self, chosen: NDArray[np.bool_], skip: int = 0) -> "Lines":
        """The chosen lines, each without the first `skip` characters of its first word."""
        is_kept = np.repeat(chosen, np.diff(self._ends, prepend=-1))
        is_kept[self._first_words[chosen, None] + np.arange(skip)] = False
        return Lines(self.characters[is_kept].tobytes(), self.numbers[chosen])

    def without_comments(self) -> "Lines":
        if b"#" not in self.text:
            return self
        return Lines(COMMENT.sub(b"", WINDOWS_NAN.sub(b"nan", self.text)), self.numbers)

    def values(self, kind: type[int] | type[float]) -> np.ndarray:
        """All of its words, which must be numbers."""
        if not len(self.word_starts):
            return np.empty(0, kind)
        values = _parse(self.text, kind)
        if len(values) != len(self.word_starts):
            self._refuse_first_bad_word(kind)
        return values

    def table(self, least: int, most: int, missing: float = 0.0) -> np.ndarray:
        """A row for each line, of its first `most` numbers. It must have `least` of them."""
        values = self.values(float)
        counts = self.word_counts
        self.require(counts >= least, f"needs {least} numbers")
        columns = np.arange(most)
        if not len(values):
            return np.empty((0, most))
        rows = values.take((np.cumsum(counts) - counts)[:, None] + columns, mode="clip")
        return np.where(columns < counts[:, None], rows, missing)

    def require(self, is_good: NDArray[np.bool_], complaint: str) -> None:
        if not is_good.all():
            raise SceneError(f"line {self.numbers[is_good.argmin()]}: {complaint}")

    def _refuse_first_bad_word(self, kind: type[int] | type[float]) -> NoReturn:
        wanted = "a whole number" if kind is int else "a number"
        for number, line in zip(self.numbers, self.text.split(b"\n"), strict=False):
            for word in line.split():
                if len(_parse(word, kind)) != 1:
                    raise SceneError(
                        f"line {number}: {excerpt(word.decode(errors='replace'))} is not {wanted}"
                    )
        raise SceneError(f"lines {self.numbers[0]} to {self.numbers[-1]}: each word must be {wanted}")


def blocks_of_lines(text: bytes, first_number: int = 1) -> Iterator[Lines]:
    start = 0
    while start < len(text):
        stop = text.find(b"\n", start + BLOCK) + 1 or len(text)
        block = text[start:stop].removesuffix(b"\n") + b"\n"
        count = block.count(b"\n")
        yield Lines(block, np.arange(first_number, first_number + count))
        first_number += count
        start = stop


def _parse(text: bytes, kind: type[int] | type[float]) -> np.ndarray:
    """The numbers, or fewer if anything else is among them. For that, numpy before 2.3 only stops early."""
    try:  # The added number shows that the last word was read to its end.
        return np.fromstring(text + b" 0", np.int64 if kind is int else np.float64, sep=" ")[:-1]
    except (ValueError, DeprecationWarning):
        return np.empty(0)
