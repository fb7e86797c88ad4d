"""Textures: images with their samplers and transforms."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from core.errors import SceneError
from core.formats.gltf.container import read_uri
from core.formats.gltf.document import Document, look_up
from core.formats.gltf.material_schema import TextureExtensions, TextureInfo
from core.formats.texture_images import TextureImages
from core.formats.validation import validate
from core.scene import Texture, Wrap
from core.scene.transforms import uv_transform

WRAPS = {10497: Wrap.REPEAT, 33071: Wrap.CLAMP, 33648: Wrap.MIRROR}
NEAREST = 9728


@dataclass(frozen=True)
class _Source:
    image: int | None
    name: str  # What messages call the image.
    wrap_u: Wrap = Wrap.REPEAT
    wrap_v: Wrap = Wrap.REPEAT
    nearest: bool = False


class Textures:
    """The textures of one file. Those with the same image share its pixels."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._sources: dict[int, _Source] = {}
        self._images = TextureImages(document.path)

    def load(self, indices: Iterable[int]) -> None:
        """Decode the images of these textures, all at once."""
        sources = {index: _read_source(self._document, index) for index in dict.fromkeys(indices)}
        self._images.load({s.name: partial(_image_file, self._document, s.image) for s in sources.values()})
        self._sources |= sources

    def get(self, info: TextureInfo, slot: str, uv_set: int) -> Texture | None:
        """The texture for a material's `slot`, laid out by the mesh's first or second set of UVs."""
        source, transform = self._sources[info.index], info.transform
        pixels = self._images.pixels(source.name, slot)
        if pixels is None:
            return None
        rows = uv_transform(transform.offset, transform.rotation, transform.scale)
        return Texture(pixels, source.wrap_u, source.wrap_v, source.nearest, uv_set, rows)


def _read_source(document: Document, index: int) -> _Source:
    texture = document.decode("textures", index)
    extensions = validate(TextureExtensions, texture.extensions, "textures", index, "extensions")
    # The texture's own source is a fallback for readers that lack the first two, and no worse than the rest.
    offers = extensions.webp, extensions.ktx2, texture, extensions.avif, extensions.dds
    offered = [offer.source for offer in offers if offer]
    image = next((source for source in offered if source is not None), None)
    if image is not None:
        look_up("images", document.root.images, image)
    name = f"textures[{index}]" if image is None else f"images[{image}]"
    if texture.sampler is None:
        return _Source(image, name)
    sampler = document.decode("samplers", texture.sampler)
    if sampler.wrapS not in WRAPS or sampler.wrapT not in WRAPS:
        document.notes.warn(f"samplers[{texture.sampler}]: an unknown wrap mode is read as repeat")
    wrap_u, wrap_v = (WRAPS.get(mode, Wrap.REPEAT) for mode in (sampler.wrapS, sampler.wrapT))
    # Only the magnification filter matters: a pixel's many samples do the minification.
    return _Source(image, name, wrap_u, wrap_v, sampler.magFilter == NEAREST)


def _image_file(document: Document, index: int | None) -> bytes:
    if index is None:
        raise SceneError("has no image")
    image = document.root.images[index]
    if image.uri:
        return read_uri(image.uri, document.path)
    if image.buffer_view is None:
        raise SceneError("has neither a uri nor a bufferView")
    return bytes(document.view_bytes(image.buffer_view))
