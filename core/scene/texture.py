"""Images on surfaces."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from core.errors import SceneError
from core.scene.arrays import Bytes, Vector
from core.scene.checks import as_array, check_shape, check_values


class Wrap(IntEnum):
    REPEAT = 0
    CLAMP = 1
    MIRROR = 2


@dataclass(frozen=True, eq=False)
class Texture:
    """An image and how to sample it. (0, 0) is the top left corner, as in glTF.

    The slot that holds it says what the bytes mean: colours are sRGB, and all else is linear.
    """

    pixels: Bytes  # Height × width × RGBA. Textures that share this array share device memory.
    wrap_u: Wrap = Wrap.REPEAT
    wrap_v: Wrap = Wrap.REPEAT
    nearest: bool = False  # Otherwise bilinear.
    uv_set: int = 0  # 0 for a mesh's `uvs`, or 1 for its `second_uvs`.
    uv_transform: tuple[Vector, Vector] = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0))  # Rows, applied to (u, v, 1).

    def __post_init__(self) -> None:
        object.__setattr__(self, "pixels", as_array("a texture", self.pixels))
        check_shape("a texture", self.pixels, None, None, 4)
        if self.pixels.dtype != np.uint8:
            raise SceneError(f"a texture must hold uint8, not {self.pixels.dtype}")
        if self.uv_set not in (0, 1):
            raise SceneError(f"a texture's UV set must be 0 or 1, not {self.uv_set!r}")
        check_shape("a texture's transform", np.array(self.uv_transform), 2, 3)
        check_values("a texture's transform", np.array(self.uv_transform))
