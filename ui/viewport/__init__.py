"""The interactive window, and its loop.

Imports go one way: from here to `ui.editing` and `ui.inspect`, then to `ui.panels`, and then to `ui.session`.
"""


class NoDisplayError(RuntimeError):
    """There is no screen, or it has no OpenGL 3."""
