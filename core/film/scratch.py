"""The memory that Open Image Denoise takes for itself. This does not import it."""

import math

MB = 2**20
SCRATCH_MB = 512  # The library works in tiles to stay within this.
MIN_TILE = 768**2  # Pixels. It goes over the limit rather than cut smaller tiles.
ALIGNMENT = 16  # Of a tile's sides.
WEIGHTS = 4 * MB
TILE_PIXEL = 576  # Bytes of the network's layers, in single precision. A card needs half.
IMAGE_PIXEL = 12


def library_bytes(resolution: tuple[int, int]) -> int:
    """Give a close upper bound on the library's three input images and its scratch memory."""
    image = IMAGE_PIXEL * math.prod(resolution)
    padded = math.prod(side + -side % ALIGNMENT for side in resolution)
    whole = WEIGHTS + TILE_PIXEL * padded
    tiled = max(SCRATCH_MB * MB, WEIGHTS + TILE_PIXEL * MIN_TILE + image)  # With a copy of the result.
    return 3 * image + min(whole, tiled)
