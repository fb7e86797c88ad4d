"""One XML file as elements that know their lines."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn
from xml.parsers import expat

from core.errors import SceneError
from core.formats.limits import Limit
from core.formats.reading import read_file

DEPTH = Limit(32, "levels of nested elements")


@dataclass(frozen=True, slots=True)
class Element:
    tag: str
    attributes: dict[str, str]
    line: int
    children: list["Element"] = field(default_factory=list)


def parse_elements(path: Path) -> list[Element]:
    """Give all of a file's elements, of which the first is the root."""
    parser = expat.ParserCreate()
    elements: list[Element] = []
    unclosed: list[Element] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        DEPTH.check(len(unclosed))
        elements.append(Element(tag, attributes, parser.CurrentLineNumber))
        if unclosed:
            unclosed[-1].children.append(elements[-1])
        unclosed.append(elements[-1])

    def refuse_entity(*_: object) -> NoReturn:
        raise SceneError("declares an XML entity, which a scene has no use for")

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: unclosed.pop()
    parser.EntityDeclHandler = refuse_entity  # One may name a URL, or expand to gigabytes.
    data = read_file(path)
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        raise SceneError(f"line {error.lineno}: not valid XML: {expat.ErrorString(error.code)}") from error
    except (LookupError, ValueError) as error:  # Those of a handler, and of an encoding that expat lacks.
        raise SceneError(f"line {parser.CurrentLineNumber}: {error}") from error
    return elements
