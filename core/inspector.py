"""What can be seen of a render beside its image, and the denoised image. None of it touches the film."""

import math
from dataclasses import dataclass, replace

import numpy as np

from core.device import Array
from core.device.language import u32, vec3
from core.film import denoiser
from core.film.denoiser import Denoiser
from core.film.sights import NO_OBJECT, Sight, SightFilm
from core.film.views import Layers, Scale, paint_outline, paint_view
from core.integrator.tally import NODES, PATHS, PRIMITIVES, RAYS
from core.integrator.wave import Wave
from core.residence import Residence
from core.scene.arrays import Color, Vector, as_vector
from core.scene.bulbs import has_bulb
from core.upload.camera import upload_camera, upload_ray
from core.views import VIEWS, Legend

MOST_GUIDE_SAMPLES = 64
MOST_TALLY_SAMPLES = 256  # Counting doubles the time of a sample, and could overflow in the end.


@dataclass(frozen=True)
class Probe:
    """The first surface along one ray from the camera."""

    object: int | None  # An index into the scene's objects,
    light: int | None  # or into its lights, for a bulb.
    position: Vector
    normal: Vector
    albedo: Color
    depth: float  # Along the view's axis, like `Camera.focus`.


class Inspector:
    """Each layer takes memory only while something needs it. Like a renderer, it fills them step by step."""

    def __init__(self, residence: Residence) -> None:
        self.view, self.legend = "image", Legend(0, 1)
        self._residence = residence
        self._outlined: frozenset[int] = frozenset()
        self._flags: Array[int] | None = None
        self._sights: dict[str, SightFilm] = {}
        self._tally: Array[int] | None = None
        self._denoiser: Denoiser | None = None
        self.restart()

    def restart(self) -> None:
        """The image has begun again."""
        self._image_paths = self._tallied_paths = self._denoising_paths = self.denoised_paths = 0
        self._denoised: Array[vec3] | None = None
        self._flags = None
        if self._denoiser:
            self._denoiser.cancel()
        for film in self._sights.values():
            film.clear()
        if self._tally:
            self._tally.fill_bytes(0)

    def show(self, view: str, legend: Legend, outlined: frozenset[int]) -> None:
        """Choose what `paint` gives: one of `VIEWS`, with an outline around some objects."""
        if outlined is not self._outlined:
            self._flags = None
        self.view, self.legend, self._outlined = view, legend, outlined

    def before_wave(self, wave: Wave) -> Array[int] | None:
        """The pixels' counters, if this wave of the image is to add to them."""
        self._image_paths += wave.paths
        if VIEWS[self.view].layer != "tally" or self._tallied_paths >= MOST_TALLY_SAMPLES * self._pixels:
            return None
        self._tallied_paths += wave.paths
        return self._tally

    # Filling the layers.

    @property
    def progress(self) -> float:
        """The samples of all layers together."""
        return sum(film.progress for film in self._sights.values())

    @property
    def done(self) -> bool:
        """Whether the layers have caught up with the image."""
        return self._lagging() is None

    def step(self, samples: float = 1) -> None:
        if film := self._lagging():
            residence = self._residence
            wave = residence.plan(film.paths, min(samples, 1))
            camera = residence.scene.camera
            lens = upload_camera(replace(camera, lens="pinhole") if film.exact else camera, film.resolution)
            residence.wavefront.look(wave, residence.uploaded.world, lens, residence.settings, film)
            film.paths += wave.paths

    def keep_layers(self) -> None:
        """Allocate those that are needed now, and free the rest. Raises `OutOfDeviceMemoryError`."""
        settings, layer = self._residence.settings, VIEWS[self.view].layer
        size, denoises = settings.resolution, settings.denoise
        needs = {
            "guides": denoises or layer == "guides",
            "identities": self._outlined or layer == "identities",
        }
        wanted = [name for name, is_needed in needs.items() if is_needed]
        self._sights = {
            n: film for n, film in self._sights.items() if n in wanted and film.resolution == size
        }
        if self._tally and (layer != "tally" or len(self._tally) != 4 * self._pixels):
            self._tally, self._tallied_paths = None, 0
        if self._denoiser and not (denoises and self._denoiser.resolution == size):
            self._denoiser.cancel()
            self._denoiser, self._denoised, self._denoising_paths, self.denoised_paths = None, None, 0, 0

        each = (
            len(wanted) * Array[Sight].element_size
            + 16 * (layer == "tally")
            + denoiser.PIXEL_BYTES * denoises
        )
        self._residence.lend(each * self._pixels)
        for name in wanted:
            if name not in self._sights:
                self._sights[name] = SightFilm(size, exact=name == "identities")
        if layer == "tally" and not self._tally:
            self._tally = Array[int].zeros(4 * self._pixels)
        if denoises and not self._denoiser:
            self._denoiser = Denoiser(size)

    # Denoising.

    @property
    def is_denoising(self) -> bool:
        return self._denoising_paths > self.denoised_paths

    def denoise_in_background(self, *, is_final: bool) -> None:
        """Call it often. It takes a finished image, and starts another when the samples have doubled."""
        if not self._denoiser or self._denoiser.is_busy:
            return
        self._collect(self._denoiser)
        due = self.denoised_paths + 1 if is_final else max(2 * self.denoised_paths, self._pixels)
        if self._image_paths >= due and self.done:
            self._start(self._denoiser)

    def denoised(self) -> Array[vec3]:
        """Of all the samples so far. It waits, and needs the setting `denoise`."""
        self.keep_layers()
        while not self.done:
            self.step()
        if not self._denoiser:
            raise ValueError("denoising is off")
        if self._denoising_paths != self._image_paths:
            self._denoiser.cancel()
        self._collect(self._denoiser)
        if self._denoised is None or self.denoised_paths != self._image_paths:
            self._start(self._denoiser)
            self._collect(self._denoiser)
        assert self._denoised
        return self._denoised

    # Looking.

    def paint(self) -> Array[u32]:
        """The chosen view as RGBA bytes. The image is the last that was denoised, if there is one."""
        film, settings = self._residence.film, self._residence.settings
        self.keep_layers()
        if self.view == "image":
            film.develop(settings, self._denoised)
        else:
            sights = self._sights.get(VIEWS[self.view].layer or "")
            layers = Layers(
                film.pixels, sights.pixels if sights else Array[Sight](0), self._tally or Array[int](0)
            )
            scale = Scale(self.legend.low, self.legend.high, self.legend.logarithmic)
            paint_view(film.screen, layers, self._pixels, list(VIEWS).index(self.view), scale)
        if self._outlined:
            paint_outline(
                film.screen, self._sights["identities"].pixels, self._selection(), *settings.resolution
            )
        return film.screen

    def costs_at(self, index: int) -> tuple[float, float] | None:
        """A pixel's segments and tests a path, while a view counts them."""
        words = self._tally.part(4 * index, 4).to_numpy().tolist() if self._tally else [0] * 4
        if not words[PATHS]:
            return None
        return words[RAYS] / words[PATHS], (words[NODES] + words[PRIMITIVES]) / words[PATHS]

    def probe(self, x: float, y: float) -> Probe | None:
        residence, film = self._residence, SightFilm((1, 1), exact=True)
        scene, (width, height) = residence.scene, residence.settings.resolution
        origin, direction = scene.camera.ray(x, y, width / height)
        residence.plan(0, 0)
        wave, lens = Wave(0, 1, 0, 1, 1, 1, 0, True), upload_ray(origin, direction)
        residence.wavefront.look(wave, residence.uploaded.world, lens, residence.settings, film)
        [sight] = film.pixels.to_numpy()
        index, offset = int(sight["object"]), float(sight["distance"]) * direction
        if index == NO_OBJECT:
            return None
        bulb = index - len(scene.objects)
        light = [i for i, lamp in enumerate(scene.lights) if has_bulb(lamp)][bulb] if bulb >= 0 else None
        return Probe(
            object=index if light is None else None,
            light=light,
            position=as_vector(origin + offset),
            normal=as_vector(sight["normal"]),
            albedo=as_vector(sight["albedo"]),
            depth=float(offset @ scene.camera.basis()[2]),
        )

    @property
    def _pixels(self) -> int:
        return math.prod(self._residence.settings.resolution)

    def _lagging(self) -> SightFilm | None:
        samples = min(max(self._image_paths // self._pixels, 1), MOST_GUIDE_SAMPLES)
        films = sorted(self._sights.values(), key=lambda film: not film.exact)
        return next((film for film in films if film.progress < (1 if film.exact else samples)), None)

    def _start(self, worker: Denoiser) -> None:
        worker.start(self._residence.film, self._sights["guides"])
        self._denoising_paths = self._image_paths

    def _collect(self, worker: Denoiser) -> None:
        started_with, self._denoising_paths = self._denoising_paths, self.denoised_paths
        if image := worker.result():
            self._denoised, self.denoised_paths, self._denoising_paths = image, started_with, started_with

    def _selection(self) -> Array[int]:
        if self._flags is None:
            scene = self._residence.scene
            flags = np.zeros(len(scene.objects) + len(scene.lights) + 1, np.int32)
            flags[[index for index in self._outlined if index < len(scene.objects)]] = 1
            self._flags = Array[int].of(flags)
        return self._flags
