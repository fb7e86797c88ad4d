"""The statements of one pbrt file."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from core.errors import SceneError
from core.formats.description.entity import Value, parse_numbers
from core.formats.reading import read_unpacked
from core.formats.validation import excerpt
from core.scene.arrays import Floats

# A comment, a string, a whole list without either, a bare word, or any other character.
TOKEN = re.compile(r'#.*|"(?:[^"\\\n]|\\.)*+"|\[[^\[\]"#]*+\]|[^\s\[\]"#]+|\S')
ESCAPE = re.compile(r'\\(["\\])')
END = ""

# How many numbers or strings follow each directive. Those of `WITH_PARAMETERS` then take a parameter list.
NUMBERS = {
    "Translate": 3,
    "Scale": 3,
    "Rotate": 4,
    "LookAt": 9,
    "Transform": 16,
    "ConcatTransform": 16,
    "TransformTimes": 2,
}
WITH_PARAMETERS = {
    **dict.fromkeys(("Camera", "Film", "Sampler", "PixelFilter", "Integrator", "Accelerator"), 1),
    **dict.fromkeys(("Shape", "LightSource", "AreaLightSource", "Attribute"), 1),
    **dict.fromkeys(("Material", "MakeNamedMaterial", "MakeNamedMedium"), 1),
    "Texture": 3,
    "Option": 0,
}
STRINGS = {
    **WITH_PARAMETERS,
    **dict.fromkeys(("WorldBegin", "WorldEnd", "AttributeBegin", "AttributeEnd", "ObjectEnd"), 0),
    **dict.fromkeys(("TransformBegin", "TransformEnd", "Identity", "ReverseOrientation"), 0),
    **dict.fromkeys(("Include", "Import", "ObjectBegin", "ObjectInstance", "NamedMaterial"), 1),
    **dict.fromkeys(("CoordinateSystem", "CoordSysTransform", "ColorSpace", "MediumInterface"), 1),
}
TEXT_KINDS = ("string", "texture", "bool")
NUMBER_KINDS = ("integer", "float", "rgb", "color", "blackbody", "spectrum", "normal", "normal3")
KINDS = {*TEXT_KINDS, *NUMBER_KINDS, *(stem + n for stem in ("point", "vector") for n in ("", "2", "3"))}
NO_NUMBERS = np.empty(0)


class Statement(NamedTuple):
    directive: str
    line: int
    strings: list[str]
    numbers: Floats
    parameters: dict[str, Value]


def parse_file(path: Path) -> list[Statement]:
    text = io.TextIOWrapper(io.BytesIO(read_unpacked(path)), "utf-8-sig", "backslashreplace").read()
    if "\0" in text:
        raise SceneError("not a pbrt scene, which is text in UTF-8")
    return _Parser(text).statements()


class _Parser:
    def __init__(self, text: str) -> None:
        self._line = 1  # Of the token that was taken last.
        self._tokens = _tokens(text)
        self._next_line, self._next = next(self._tokens)

    def statements(self) -> list[Statement]:
        statements = []
        try:
            while self._next != END:
                statements.append(self._statement())
        except SceneError as error:
            raise SceneError(f"line {self._line}: {error}") from error
        return statements

    def _statement(self) -> Statement:
        directive = self._take()
        line = self._line
        if directive in NUMBERS:
            return Statement(directive, line, [], self._numbers(directive), {})
        if directive == "ActiveTransform":
            return Statement(directive, line, [self._take()], NO_NUMBERS, {})
        if directive not in STRINGS:
            raise SceneError(f"expected a directive of pbrt-v4, but found {excerpt(directive)}")
        strings = [self._string() for _ in range(STRINGS[directive])]
        if directive == "MediumInterface" and self._next.startswith('"'):
            strings.append(self._string())
        parameters = dict(self._parameters()) if directive in WITH_PARAMETERS else {}
        return Statement(directive, line, strings, NO_NUMBERS, parameters)

    def _numbers(self, directive: str) -> Floats:
        count = NUMBERS[directive]
        words = self._words() if self._next.startswith("[") else [self._take() for _ in range(count)]
        if len(words) != count:
            raise SceneError(f"{directive} takes {count} numbers, not {len(words):,}")
        return parse_numbers(words)

    def _parameters(self) -> Iterator[tuple[str, Value]]:
        while self._next.startswith('"'):
            declaration = self._string()
            kind, name, *_ = *declaration.split(), "", ""
            if kind not in KINDS or not name:
                raise SceneError(
                    f'expected a type and a name, such as "float fov", but found {excerpt(declaration)}'
                )
            words = self._words()
            if kind in TEXT_KINDS or (kind == "spectrum" and words and words[0].startswith('"')):
                is_bare = kind == "bool"
                yield name, Value(kind, [word.strip('"') if is_bare else _unquoted(word) for word in words])
            else:
                yield name, Value(kind, parse_numbers(words))

    def _words(self) -> list[str]:
        """Take one value, or a list in brackets."""
        token = self._take()
        if token != "[":
            return token[1:-1].split() if token.startswith("[") else [token]
        words = []
        while (token := self._take()) != "]":
            if token.startswith("["):
                raise SceneError("the list before this one has no closing bracket")
            words.append(token)
        return words

    def _string(self) -> str:
        return _unquoted(self._take())

    def _take(self) -> str:
        if (token := self._next) == END:
            raise SceneError("the file ends in the middle of a statement")
        self._line = self._next_line
        self._next_line, self._next = next(self._tokens)
        return token


def _tokens(text: str) -> Iterator[tuple[int, str]]:
    """Give each token but the comments, with its line, and then `END`."""
    line, counted = 1, 0
    for match in TOKEN.finditer(text):
        if not match[0].startswith("#"):
            line += text.count("\n", counted, match.start())
            counted = match.start()
            yield line, match[0]
    yield line, END


def _unquoted(token: str) -> str:
    if token == '"':
        raise SceneError("a string has no closing quotation mark")
    if not token.startswith('"'):
        raise SceneError(f'expected a string in "straight quotation marks", but found {excerpt(token)}')
    return ESCAPE.sub(r"\1", token[1:-1]) if "\\" in token else token[1:-1]
