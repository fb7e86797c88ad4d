"""A file's animations as clips. A channel that cannot be read is left out, so the model still opens."""

from typing import Any, Literal

import numpy as np
from pydantic import Field

from core.errors import SceneError, located
from core.formats.gltf.accessors import WIDTHS, read_floats
from core.formats.gltf.document import Document, look_up
from core.formats.gltf.pointers import Pointers
from core.formats.gltf.schema import Index, Property
from core.formats.validation import validate
from core.scene.animation import Clip, Interpolation, Keys, Track
from core.scene.animation.clip import distinct_names

INTERPOLATIONS: dict[str, Interpolation] = {"STEP": "step", "LINEAR": "linear", "CUBICSPLINE": "cubic"}


class Sampler(Property):
    input: Index
    output: Index
    interpolation: Literal["STEP", "LINEAR", "CUBICSPLINE"] = "LINEAR"


class Pointer(Property):
    pointer: str


class TargetExtensions(Property):
    pointer: Pointer | None = Field(None, alias="KHR_animation_pointer")


class Target(Property):
    path: str
    node: Index | None = None
    extensions: TargetExtensions | None = None

    @property
    def pointer(self) -> str | None:
        """The JSON pointer to what it animates. The specification says to ignore a target without one."""
        if self.extensions and self.extensions.pointer:
            return self.extensions.pointer.pointer
        return None if self.node is None else f"/nodes/{self.node}/{self.path}"


class Channel(Property):
    sampler: Index
    target: Target


class Animation(Property):
    name: Any = None
    channels: tuple[Any, ...] = ()  # Each is checked by itself, as is each sampler.
    samplers: tuple[Any, ...] = ()


class Animations(Property):
    animations: tuple[Animation, ...]


def read_clips(document: Document) -> tuple[Clip, ...]:
    if not document.root.animations:
        return ()
    try:
        animations = validate(Animations, {"animations": document.root.animations}).animations
    except SceneError as error:
        document.notes.warn(f"{error}, so it is not animated")
        return ()
    names = distinct_names(str(each.name or f"animation {index}") for index, each in enumerate(animations))
    reader = _ClipReader(document)
    return tuple(reader.clip(index, name, animations[index]) for index, name in enumerate(names))


class _ClipReader:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._pointers = Pointers(document)
        self._keys: dict[tuple[int, int, str], Keys] = {}  # Many channels may share their accessors.

    def clip(self, index: int, name: str, animation: Animation) -> Clip:
        tracks: dict[str, list[Track]] = {}
        duration = 0.0
        faults = []
        for number, value in enumerate(animation.channels):
            try:
                channel = validate(Channel, value, "animations", index, "channels", number)
                if pointer := channel.target.pointer:
                    with located(f"animations[{index}].channels[{number}]"):
                        sampler = look_up("samplers", animation.samplers, channel.sampler)
                        keys = self._read(validate(Sampler, sampler, "samplers", channel.sampler))
                        tracks[pointer] = self._pointers.tracks(pointer, keys)
                    duration = max(duration, float(keys.times[-1]))
            except SceneError as error:
                faults.append(error)
        if faults:
            others = f", as are {len(faults) - 1:,} more" if faults[1:] else ""
            self._document.notes.warn(f"{faults[0]}, so the channel is left out{others}")
        partners = self._pointers.partners(tracks.keys())
        return Clip(name, (*(track for own in tracks.values() for track in own), *partners), duration)

    def _read(self, sampler: Sampler) -> Keys:
        """Give keys whose values are rows of numbers."""
        source = sampler.input, sampler.output, sampler.interpolation
        if source not in self._keys:
            times = read_floats(self._document, sampler.input, "SCALAR")[:, 0]
            outputs = read_floats(self._document, sampler.output, *WIDTHS)
            interpolation = INTERPOLATIONS[sampler.interpolation]
            parts = 3 if interpolation == "cubic" else 1  # A value lies between its two tangents.
            if not len(times) or not len(outputs) or len(outputs) % (parts * len(times)):
                raise SceneError(f"its sampler has {len(times):,} times, but {len(outputs):,} outputs")
            rows = np.reshape(outputs, (len(times), parts, -1))
            tangents = rows[:, ::2] if interpolation == "cubic" else None
            self._keys[source] = Keys(times, rows[:, parts // 2], interpolation, tangents)
        return self._keys[source]
