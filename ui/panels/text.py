"""Making the user's own words, such as file names, safe to show."""

ZERO_WIDTH_SPACE = "\u200b"


def encodable(text: str) -> str:
    """`text` with a question mark for each byte of a file name that is not UTF-8."""
    return text.encode(errors="replace").decode()


def as_label(text: str) -> str:
    """A widget's label that shows all of `text`. Dear ImGui would hide whatever follows a `##`."""
    return encodable(text).replace("#", "#" + ZERO_WIDTH_SPACE)


def one_line(name: str) -> str:
    return encodable(" ".join(name.splitlines()))
