"""The interactive window. Only this package and `ui.panels` use OpenGL and Dear ImGui."""


class NoDisplayError(RuntimeError):
    """There is no screen, or it has no OpenGL 3."""
