"""How to render. Each setting is declared once, here; flags and panel widgets follow from it."""

import math
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from core.errors import SceneError

MAX_DEPTH = 1024
MAX_SPP = 2**24
MAX_IMAGE_SIDE = 16384
OF_THE_JOB = ("memory", "wave_size", "first_sample", "tracer")  # Settings that no scene file holds.
LOOK = ("tonemap", "exposure", "stops", "white_balance", "tint")  # From light to screen colour.
BLENDER_VIEWS = ("blender-agx", "blender-agx-punchy")
VIEW_TRANSFORMS = ("none", "aces", "aces-hill", "agx", "agx-punchy", "neutral", *BLENDER_VIEWS)
MAX_EXPOSURE = 1e12
WHITE_BALANCES = (1800, 20000)  # Kelvin.
GLASS_DEPTH = 32  # Enough for a window of a dozen panes, or a full goblet behind another.
DEPTHS = ("depth", "glass_depth")  # The default of the second follows from the first, so they go together.


class Unstated(int):
    """A whole number that is only a default. Any plain `int`, even an equal one, is the user's choice."""


@dataclass(frozen=True)
class Setting:
    """What a front end needs to offer one field of `RenderSettings`."""

    label: str
    help: str
    flag: str  # For a switch, the flag that flips its default.
    limits: tuple[float, float] | None = None  # Inclusive.
    choices: tuple[str, ...] = ()
    restarts: bool = True  # Whether samples that are taken after a change differ from those before.


def _setting(default: Any, *args: Any, **kwargs: Any) -> Any:
    return field(default=default, metadata={"setting": Setting(*args, **kwargs)})


@dataclass(frozen=True, kw_only=True)
class RenderSettings:
    """Everything about a render that is not the scene. A bad value raises `SceneError`."""

    resolution: tuple[int, int] = _setting(
        (1280, 720), "Resolution", "Width and height in pixels.", "--res", limits=(1, MAX_IMAGE_SIDE)
    )
    spp: int = _setting(
        1024, "Samples", "Samples a pixel at which to stop.", "--spp", limits=(1, MAX_SPP), restarts=False
    )
    first_sample: int = _setting(
        0,
        "First sample",
        "The number of the first sample, so that several jobs can share a frame.",
        "--first-sample",
        limits=(0, 2**30),
        restarts=False,
    )
    noise_threshold: float = _setting(
        0.0,
        "Noise threshold",
        "Sample the noisy pixels most, and stop when the image's relative noise is this low, such as 0.02. "
        "0 samples all alike.",
        "--noise-threshold",
        limits=(0, 1),
        restarts=False,
    )
    depth: int = _setting(
        Unstated(8),
        "Depth",
        "The most path segments from the camera to a light: 1 shows emitters, 2 adds direct light.",
        "--depth",
        limits=(1, MAX_DEPTH),
    )
    glass_depth: int = _setting(
        Unstated(GLASS_DEPTH),
        "Glass depth",
        "How many bounces at glass do not count towards the depth. By default none, if the depth is stated.",
        "--glass-depth",
        limits=(0, MAX_DEPTH),
    )
    seed: int = _setting(0, "Seed", "Selects the random numbers.", "--seed", limits=(0, 2**32 - 1))
    nee: bool = _setting(
        True, "Next event estimation", "Aim a shadow ray at a light from every bounce.", "--no-nee"
    )
    roulette: bool = _setting(
        True, "Russian roulette", "End dim paths at random, and brighten the survivors.", "--no-rr"
    )
    caustics: bool = _setting(
        True,
        "Caustics",
        "Carry light through glass and off mirrors: by shadow rays through panes, and else by photons. "
        "It needs next event estimation.",
        "--no-caustics",
    )
    guiding: bool = _setting(
        True,
        "Path guiding",
        "Learn where the light comes from, and send paths and shadow rays there, in scenes where that pays.",
        "--no-guiding",
    )
    sort: bool = _setting(
        False,
        "Sorting",
        "Sort the paths of every bounce by the sort key. A megakernel has no queues to sort.",
        "--sort",
        restarts=False,
    )
    sort_key: str = _setting(
        "material",
        "Sort key",
        "What sorting brings together: hits on one material, or rays of like origin and direction.",
        "--sort-key",
        choices=("material", "ray"),
        restarts=False,
    )
    scheduler: str = _setting(
        "persistent",
        "Scheduler",
        "A wavefront whose threads take ray after ray, one with a thread a ray, or a thread a whole path. "
        "The last needs a BVH, and the software tracer.",
        "--scheduler",
        choices=("persistent", "wavefront", "megakernel"),
        restarts=False,
    )
    compact: bool = _setting(
        True,
        "Compaction",
        "Pack live paths together after every bounce, or in a megakernel every 15th.",
        "--no-compact",
        restarts=False,
    )
    antialias: bool = _setting(
        True, "Anti-aliasing", "Spread camera rays over the area of each pixel.", "--no-aa"
    )
    cull_back_faces: bool = _setting(
        False,
        "Cull back faces",
        "Let the camera see through the backs of single-sided, opaque surfaces.",
        "--cull-back-faces",
    )
    env_nee: bool = _setting(
        True, "Environment sampling", "Let shadow rays aim at the environment too.", "--no-env-nee"
    )
    env_compensation: bool = _setting(
        True,
        "MIS compensation",
        "Aim only at the bright parts of the environment, and leave the rest to scattered rays.",
        "--no-env-compensation",
    )
    light_picking: str = _setting(
        "tree",
        "Light picking",
        "How a shadow ray chooses its light: by power, distance and orientation, or by power alone.",
        "--light-picking",
        choices=("tree", "power"),
    )
    sampler: str = _setting(
        "sobol",
        "Sampler",
        "Spread each pixel's samples evenly, or draw them independently.",
        "--sampler",
        choices=("sobol", "independent"),
    )
    clamp: float = _setting(
        0.0,
        "Clamp",
        "The most that one indirect light path may add. It removes fireflies, and darkens. 0 is off.",
        "--clamp",
        limits=(0, 1e12),
    )
    tracer: str = _setting(
        "software",
        "Tracer",
        "Who finds hits: our own BVH, or OptiX, which uses a card's ray-tracing cores. auto times both, "
        "unless another BVH or scheduler is chosen.",
        "--tracer",
        choices=("auto", "software", "optix"),
        restarts=False,
    )
    bvh: str = _setting(
        "refined",
        "BVH",
        "The tree builder: lbvh splits space, the plocs cluster by area, refined improves on hploc's tree, "
        "and none tests every primitive.",
        "--bvh",
        choices=("lbvh", "ploc", "ploc++", "hploc", "refined", "none"),
        restarts=False,
    )
    instancing: str = _setting(
        "auto",
        "Instancing",
        "When to store a repeated mesh once, which saves memory and costs time: auto where it saves much.",
        "--instancing",
        choices=("auto", "always", "never"),
        restarts=False,
    )
    wave_size: int = _setting(
        2**24,
        "Wave size",
        "The most paths in flight at once. Waves grow towards that until one takes 0.1 s.",
        "--wave-size",
        limits=(1, 2**25),
        restarts=False,
    )
    memory: int = _setting(
        0,
        "Memory",
        "The most device memory to use, in MB. With 0, nine tenths of what is free, or no limit on a CPU.",
        "--memory",
        limits=(0, 2**24),
        restarts=False,
    )
    denoise: bool = _setting(
        False,
        "Denoising",
        "Show and save the image as Intel Open Image Denoise cleans it. The samples stay as they are.",
        "--denoise",
        restarts=False,
    )
    pupil_sampling: bool = _setting(
        True,
        "Exit-pupil sampling",
        "Aim camera rays only where a real lens lets light through, and not at all of its rear surface.",
        "--no-pupil-sampling",
    )
    transparent: bool = _setting(
        False,
        "Transparent background",
        "Hide the environment from the camera, and give PNG and EXR files an alpha channel.",
        "--transparent",
    )
    background: str = _setting(
        "",
        "Background",
        "An sRGB colour, such as white or #203040, that takes the environment's place behind the picture. "
        "It lights nothing.",
        "--background",
        restarts=False,
    )
    aovs: bool = _setting(
        False,
        "AOVs",
        "Add albedo, normal, depth, object id and alpha to an EXR.",
        "--aovs",
        restarts=False,
    )
    tonemap: str = _setting(
        "agx-punchy",
        "View transform",
        "How scene-linear light becomes screen colour.",
        "--tonemap",
        choices=VIEW_TRANSFORMS,
        restarts=False,
    )
    exposure: float = _setting(
        1.0,
        "Exposure",
        "Multiplies the light before the view transform.",
        "--exposure",
        limits=(0, MAX_EXPOSURE),
        restarts=False,
    )
    stops: float = _setting(
        0.0,
        "Stops",
        "Exposure in stops, on top of the multiplier: each doubles the light.",
        "--stops",
        limits=(-32, 32),
        restarts=False,
    )
    white_balance: float = _setting(
        0.0,
        "White balance",
        "The colour temperature that shows as white, in kelvin. A higher one warms the picture. 0 is off.",
        "--white-balance",
        limits=(0, WHITE_BALANCES[1]),
        restarts=False,
    )
    tint: float = _setting(
        0.0,
        "Tint",
        "White balance from green, below 0, to magenta.",
        "--tint",
        limits=(-150, 150),
        restarts=False,
    )

    def __post_init__(self) -> None:
        for name, setting in SETTINGS.items():
            value = _checked(name, setting, getattr(self, name), default=getattr(RenderSettings, name))
            object.__setattr__(self, name, value)
        if isinstance(self.glass_depth, Unstated):
            object.__setattr__(self, "glass_depth", Unstated(GLASS_DEPTH * isinstance(self.depth, Unstated)))
        if self.background:
            object.__setattr__(self, "background", _as_hex(self.background))
        if 0 < self.white_balance < WHITE_BALANCES[0]:
            lowest = f"{WHITE_BALANCES[0]:,} kelvin"
            raise SceneError(f"white_balance must be 0, or at least {lowest}, not {self.white_balance:g}")

    @property
    def gain(self) -> float:
        """What `exposure` and `stops` together multiply the light by."""
        return min(self.exposure * math.exp2(self.stops), MAX_EXPOSURE)

    @property
    def has_alpha(self) -> bool:
        """Whether the camera sees no environment. A background colour is laid under the film's alpha."""
        return self.transparent or bool(self.background)

    @property
    def background_color(self) -> tuple[float, float, float]:
        """The background as sRGB from 0 to 1, or black if there is none."""
        red, green, blue = bytes.fromhex(self.background[1:] or "000000")
        return red / 255, green / 255, blue / 255

    @property
    def has_caustics(self) -> bool:
        """Both ways of carrying light through glass begin with a light sample."""
        return self.caustics and self.nee

    @property
    def is_adaptive(self) -> bool:
        return self.noise_threshold > 0

    @property
    def has_bvh(self) -> bool:
        return self.bvh != "none"

    def adjusted(self, **changes: Any) -> "RenderSettings":
        """Change just the values that differ, as a widget must. Another depth keeps the glass depth."""
        changes = {name: value for name, value in changes.items() if value != getattr(self, name)}
        if "depth" in changes and self.glass_depth:
            changes.setdefault("glass_depth", int(self.glass_depth))
        return replace(self, **changes)

    def conflicts(self, other: "RenderSettings") -> list[str]:
        """The names of the settings that keep samples taken with these from being mixed with `other`'s."""
        names = [n for n, s in SETTINGS.items() if s.restarts and getattr(self, n) != getattr(other, n)]
        if self.has_alpha != other.has_alpha and "transparent" not in names:
            names.append("background")
        return names + ["noise_threshold"] * (self.is_adaptive != other.is_adaptive)

    def restarts(self, other: "RenderSettings") -> bool:
        """Whether a render has to begin again when it changes from these to `other`."""
        return bool(self.conflicts(other)) or self.first_sample != other.first_sample


SETTINGS: dict[str, Setting] = {f.name: f.metadata["setting"] for f in fields(RenderSettings)}


def _as_hex(color: str) -> str:
    """Give a CSS colour as #rrggbb. "none" is no colour."""
    if color.lower() == "none":
        return ""
    from PIL import ImageColor  # Most renders need no image library.

    try:
        return f"#{bytes(ImageColor.getrgb(color)[:3]).hex()}"
    except ValueError:
        raise SceneError(f"background must be a colour such as white or #203040, not {color!r}") from None


def _checked(name: str, setting: Setting, value: Any, default: Any) -> Any:
    """The value as the type of its default, since numpy's integers overflow and are no JSON."""
    if isinstance(default, tuple):
        if np.shape(np.array(value, object)) != (len(default),):
            raise SceneError(f"{name} must be a tuple of {len(default)} numbers, not {value!r}")
        return tuple(_checked(name, setting, part, default[0]) for part in value)
    if isinstance(default, bool) and value not in (False, True):
        raise SceneError(f"{name} must be True or False, not {value!r}")
    if setting.choices and value not in setting.choices:
        raise SceneError(f"{name} must be one of {', '.join(setting.choices)}, not {value!r}")
    if setting.limits:
        low, high = setting.limits
        kind, noun = (Integral, "a whole number") if isinstance(default, int) else (Real, "a number")
        if not (isinstance(value, kind) and low <= float(value) <= high):
            raise SceneError(f"{name} must be {noun} from {low:,.0f} to {high:,.0f}, not {value!r}")
    if isinstance(default, Unstated):
        return value if isinstance(value, Unstated) else int(value)
    return type(default)(value)
