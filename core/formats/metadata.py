"""What a saved image says about how it was made: one line of JSON, in ASCII."""

import json
from dataclasses import asdict
from typing import Annotated, Any

from pydantic import BaseModel, Field

from core.checkpoint import Provenance, Ranges
from core.checkpoint.estimator import ESTIMATOR_VERSION, PLAIN_PATH_TRACING
from core.errors import SceneError
from core.formats.reading import parse_json_object
from core.formats.validation import Whole, validate
from core.settings import SETTINGS, RenderSettings

# Release 1.0 reads only version 1, and ignores the estimator and the settings that it lacks. So a frame is
# written as version 2, which has the same keys, wherever that release would make another image of it.
FORMAT_VERSION = 2
SOFTWARE = "Wavelight "
Count = Annotated[Whole, Field(ge=0, lt=2**31)]


class RangeEntry(BaseModel):
    first: Count
    samples: Count
    pixels: Count = 0  # That have the next sample too, in the order in which waves take them.


class Versions(BaseModel):
    """The keys that every release can read in the frames of every other."""

    version: Count
    estimator: Count = 1  # Release 1.0 wrote none.


class Header(Versions):
    software: str = ""
    scene: str
    settings: dict[str, Any]
    camera: dict[str, Any]
    hashes: dict[str, str]
    idle_settings: list[str] = []
    ranges: list[RangeEntry]
    checksum: int


class Goal(BaseModel):
    spp: Count
    noise_threshold: float


class Progress(BaseModel):
    samples: Count
    settings: Goal


def describe_render(
    provenance: Provenance,
    samples: int,
    ranges: Ranges | None = None,
    checksum: int = 0,
    *,
    has_catchers: bool = False,
) -> str:
    """With `ranges` and the `checksum` of the pixels, the description holds all that resuming needs."""
    made = {"software": SOFTWARE + provenance.release, "scene": provenance.scene, "samples": samples}
    if ranges is not None:
        entries = [
            {"first": span.start // ranges.pixels, "samples": len(span) // ranges.pixels}
            | ({"pixels": len(span) % ranges.pixels} if len(span) % ranges.pixels else {})
            for span in ranges.spans
        ]
        made["version"] = 1 if provenance.is_as_release_1_0 and not has_catchers else FORMAT_VERSION
        made |= {"estimator": provenance.estimator, "idle_settings": sorted(provenance.idle_settings)}
        made |= {"ranges": entries, "hashes": provenance.hashes, "checksum": checksum}
    settings = asdict(provenance.settings)
    del settings["tracer"]  # The machine that reads this may lack it.
    return json.dumps(made | {"settings": settings, "camera": provenance.camera}, default=float)


def read_progress(description: bytes) -> tuple[int, bool]:
    """The samples of any image that Wavelight saved, and whether it was finished. Raises `SceneError`."""
    progress = validate(Progress, parse_json_object(description))
    goal = progress.settings
    return progress.samples, goal.noise_threshold > 0 or progress.samples >= goal.spp


def is_of_later_release(text: str) -> bool:
    """Whether a frame has a format or an estimator that this release lacks. Raises `SceneError`."""
    versions = validate(Versions, parse_json_object(text.encode(errors="replace")))
    return versions.version > FORMAT_VERSION or versions.estimator > ESTIMATOR_VERSION


def read_description(text: str) -> tuple[Provenance, Ranges, int]:
    """A frame's provenance, ranges and checksum. Raises `SceneError` for the text of any other image."""
    try:
        made = parse_json_object(text.encode(errors="replace"))
        version = made["version"]
    except (SceneError, KeyError) as error:
        raise SceneError("it has no sample ranges, so Wavelight did not save it like this") from error
    if version not in range(1, FORMAT_VERSION + 1):
        raise SceneError(f"its format is version {version}, and this Wavelight reads up to {FORMAT_VERSION}")
    header = validate(Header, made)
    stated: dict[str, Any] = {n: tuple(v) if isinstance(v, list) else v for n, v in header.settings.items()}
    stated = PLAIN_PATH_TRACING | {"guiding": False} | stated
    settings = RenderSettings(**{name: value for name, value in stated.items() if name in SETTINGS})
    pixels = settings.resolution[0] * settings.resolution[1]
    spans = [range(e.first * pixels, (e.first + e.samples) * pixels + e.pixels) for e in header.ranges]
    provenance = Provenance(
        estimator=header.estimator,
        settings=settings,
        hashes=header.hashes,
        idle_settings=frozenset(header.idle_settings).intersection(PLAIN_PATH_TRACING),
        release=header.software.removeprefix(SOFTWARE),
        scene=header.scene,
        camera=header.camera,
    )
    return provenance, Ranges(pixels).plus(spans), header.checksum
