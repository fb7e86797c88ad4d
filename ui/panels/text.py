"""Making the user's own words, such as file names, safe to show."""

from core.util.text import printable

ZERO_WIDTH_SPACE = "\u200b"


def encodable(text: str) -> str:
    """`text` with a question mark for each byte of a file name that is not UTF-8."""
    return text.encode(errors="replace").decode()


def legible(text: str) -> str:
    """`text` with its line breaks, and an escape for each other control character. A NUL would end it."""
    return "\n".join(map(printable, encodable(text).split("\n")))


def as_label(text: str) -> str:
    """A widget's label that shows all of `text`. Dear ImGui would hide whatever follows a `##`."""
    return one_line(text).replace("#", "#" + ZERO_WIDTH_SPACE)


def one_line(name: str) -> str:
    return legible(" ".join(name.splitlines()))
