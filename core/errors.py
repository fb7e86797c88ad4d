"""The errors that Wavelight raises on purpose. Each message can be shown to a user as it is."""


class SceneError(ValueError):
    """Bad input: a scene, a file that it names, or a setting."""


class DeviceError(RuntimeError):
    """The device that was asked for is missing, out of memory, or has failed."""


class OutOfDeviceMemoryError(DeviceError):
    """An allocation failed. Unlike other failures, this leaves the device usable."""
