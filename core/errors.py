"""The errors that Wavelight raises on purpose. Each message can be shown to a user as it is."""

from core.util.text import printable


class SceneError(ValueError):
    """Bad input: a scene, a file that it names, or a setting."""

    def __str__(self) -> str:
        return printable(super().__str__())


class DeviceError(RuntimeError):
    """The device that was asked for is missing, out of memory, or has failed."""


class OutOfDeviceMemoryError(DeviceError):
    """An allocation failed. Unlike other failures, this leaves the device usable."""


class OptixError(DeviceError):
    """OptiX has refused a call. The device may still be usable."""


def missing_extra(extra: str, package: str) -> str:
    """Complete "… needs …" for an optional requirement."""
    return f'the extra "{extra}": `pip install {package}`, or `uv run --extra {extra} app.py` in a clone'


class located:  # noqa: N801 (It reads as a function, as contextlib's classes do.)
    """Put `place` in front of any `SceneError`. Nested blocks spell out `file: part: cause`.

    A large model enters a million of these blocks, and a class does that much faster than a generator.
    """

    def __init__(self, place: object) -> None:
        self._place = place

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, SceneError):
            raise SceneError(f"{self._place}: {error}") from error
