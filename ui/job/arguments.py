"""The flags. Those of `RenderSettings` are generated from its declarations."""

import argparse
import math
import re
from pathlib import Path
from typing import Any, NoReturn

import scenes
from core import RenderSettings, SceneError, __version__
from core.cluster.connection import check_address
from core.formats.import_options import AXES, BACK_FACES, GLASSES, METERS
from core.formats.importers import file_kinds, scene_suffixes
from core.formats.lenses import LENS_NAMES
from core.scene.checks import LARGEST
from core.settings import SETTINGS


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # argparse would bury the cause under a screen of usage.
        raise SceneError(message.removeprefix("argument "))


def build_parser() -> argparse.ArgumentParser:
    """A flag that overrides part of the scene is `None` unless it is given."""
    parser = _Parser(
        prog="wavelight",
        usage="%(prog)s [SCENE] [options]",
        description="Fly through a path-traced scene, or render it to a file. Flags override the scene file.",
        allow_abbrev=False,  # An abbreviation that works today would break when a flag is added.
    )
    add = parser.add_argument
    add(
        "scene",
        nargs="?",
        default=scenes.DEFAULT,
        metavar="SCENE",
        help=f"{file_kinds(scene_suffixes()).capitalize()}, or a built-in name (default: %(default)s).",
    )
    add("--headless", action="store_true", help="Render to a file, without a window.")
    add("--list", action="store_true", help="List the built-in scenes.")
    add("--version", action="version", version=f"Wavelight {__version__}", help="Show the version.")
    add(
        "--arch",
        choices=("auto", "cuda", "cpu"),
        default="auto",
        help="Where to render; auto takes CUDA, or else the CPU.",
    )

    add = parser.add_argument_group("output").add_argument
    add(
        "--out",
        type=Path,
        metavar="PATH",
        help="The image: .png or .jpg as on screen, .exr or .hdr scene-linear (default: in renders/). "
        "A sequence: a.mp4, a.####.png or a.####.exr.",
    )
    add("--stats", type=Path, metavar="FILE.json", help="Write the render's statistics.")
    add("--timing", type=Path, metavar="FILE.csv", help="Write live paths and time per stage and bounce.")
    add("--sample-map", type=Path, metavar="FILE.png", help="Write a heat map of each pixel's samples.")

    add = parser.add_argument_group("final frames").add_argument
    add(
        "--checkpoint",
        type=_seconds,
        default=60.0,
        metavar="SECONDS",
        help="How often a headless run saves an EXR that can be resumed (default: %(default)g).",
    )
    add("--resume", type=Path, metavar="FILE.exr", help="Go on, headless, until it has --spp samples in all.")
    add("--merge", type=Path, nargs="+", metavar="FILE.exr", help="Join parts of a frame. It needs no scene.")
    add(
        "--cluster",
        type=_address,
        metavar="local|N|auto|HOST:PORT",
        help="Render headless with Ray: on all of this machine's cards, on N local workers, or on a cluster.",
    )

    add = parser.add_argument_group("animation").add_argument
    add("--at", type=_moment, metavar="SECONDS", help="The moment of a still, or of a sequence's frame 0.")
    add("--animation", metavar="NAME|INDEX", help="One of the models' clips (default: the first).")
    add("--frames", type=_frames, metavar="N|A-B", help="Render the frames 0 to N-1, or A to B, headless.")
    add("--fps", type=float, metavar="X", help="Frames a second (default: 24).")
    add("--turntable", type=_seconds, metavar="SECONDS", help="Circle the subject once in that time.")
    add("--shutter", type=float, metavar="X", help="Motion blur over this share of a frame (default: 0).")
    add("--quick", action="store_true", help="Render a sequence with the real-time pipeline.")

    add = parser.add_argument_group("rendering").add_argument
    add("--time", type=_seconds, metavar="SECONDS", help="Stop early, after rendering for this long.")
    for name, setting in SETTINGS.items():
        add(setting.flag.replace("--no-", "--"), dest=name, **_setting_options(name))

    add = parser.add_argument_group("camera").add_argument
    add("--camera", metavar="NAME|INDEX", help="One of the file's cameras, counted from 0.")
    add("--fovy", type=float, metavar="DEG", help="The full vertical field of view.")
    add("--focal-length", type=float, metavar="MM", help="Sets the field of view, in place of --fovy.")
    add("--sensor-height", type=float, metavar="MM", help="The sensor's width follows the image's aspect.")
    add("--shift", type=float, nargs=2, metavar=("X", "Y"), help="Lens shift right and up, in image heights.")
    add("--near", type=float, metavar="X", help="The depth before which the camera sees nothing.")
    add(
        "--lens",
        metavar="NAME|FILE",
        help=f"One of {', '.join(LENS_NAMES)}, or a lens table in pbrt's format.",
    )
    add("--aperture", type=float, metavar="R", help="The lens radius; above 0 it implies a thin lens.")
    add("--f-number", type=float, metavar="N", help="Sets the opening, in place of --aperture.")
    add("--blades", type=int, metavar="N", help="Makes the opening a polygon; 0 makes it round.")
    add("--blade-rotation", type=float, metavar="DEG", help="Turns that polygon anticlockwise.")
    add("--focus", type=float, metavar="D", help="The distance of the sharp plane.")
    add("--units-per-meter", type=float, metavar="X", help="The scene's scale, which sizes the lens.")

    add = parser.add_argument_group("models").add_argument
    add("--glass", choices=GLASSES, help="Take all glass as solid, or as thin walls.")
    add("--light-scale", type=_factor, metavar="X", help="Multiplies point, spot and directional lights.")
    add("--light-temperature", type=float, metavar="K", help="Tints those lights, in kelvin.")
    add("--variant", metavar="NAME", help="One of the model's sets of materials, or a USD variant.")
    add("--up-axis", choices=AXES, help="The axis that points up in the model's file.")
    add("--units", choices=METERS, help="What one unit of the model's file is.")
    add("--crease-angle", type=float, metavar="DEG", help="Without normals, gentler edges are smooth.")
    add("--back-faces", choices=BACK_FACES, help="Of a glTF's single-sided faces; hidden by default.")

    add = parser.add_argument_group("environment").add_argument
    add("--env", metavar="FILE|sky|studio|none", help="A panorama such as an .hdr, a built-in one, or black.")
    add("--env-strength", type=float, metavar="X", help="Multiplies the environment's light.")
    add("--env-rotation", type=float, metavar="DEG", help="Turns the environment about the vertical.")
    add(
        "--floor",
        action=argparse.BooleanOptionalAction,
        help="Put the scene on a floor. With --transparent or --background, that only catches shadows.",
    )
    return parser


def refuse_together(flags: argparse.Namespace, name: str, others: tuple[str, ...]) -> None:
    for other in others:
        if getattr(flags, name) and getattr(flags, other):
            raise SceneError(f"--{other.replace('_', '-')} cannot be used with --{name}")


def _setting_options(name: str) -> dict[str, Any]:
    """How argparse reads one setting. `RenderSettings` checks the limits."""
    setting, default = SETTINGS[name], getattr(RenderSettings, name)
    if isinstance(default, bool):
        effect = f"{setting.label}, {'on' if default else 'off'} by default. {setting.help}"
        return {"action": argparse.BooleanOptionalAction, "help": effect}
    if setting.choices:
        return {"choices": setting.choices, "help": f"{setting.help} Default: {default}."}
    if isinstance(default, str):
        return {"metavar": "COLOUR|none", "help": setting.help}
    if isinstance(default, tuple):
        return {"type": _size, "metavar": "WxH", "help": setting.help}
    if isinstance(default, int):
        return {"type": int, "metavar": "N", "help": setting.help}
    return {"type": float, "metavar": "X", "help": setting.help}


def _size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)[xX×](\d+)", text)
    if not match:
        raise argparse.ArgumentTypeError(f"expected a width and a height, like 1280x720, not {text!r}")
    return int(match[1]), int(match[2])


def _frames(text: str) -> range:
    match = re.fullmatch(r"(?:([0-9]{1,18})-)?([0-9]{1,18})", text)
    if not match:
        raise argparse.ArgumentTypeError(f"expected a count like 48, or a range like 10-20, not {text!r}")
    frames = range(int(match[1]), int(match[2]) + 1) if match[1] else range(int(match[2]))
    if not frames:
        raise argparse.ArgumentTypeError(f"{text} is an empty range: it has no frames")
    return frames


def _moment(text: str) -> float:
    seconds = _number_or_nan(text)
    if not abs(seconds) <= LARGEST:
        raise argparse.ArgumentTypeError(f"expected a number of seconds, not {text!r}")
    return seconds


def _address(text: str) -> str:
    try:
        return check_address(text)
    except SceneError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def _number_or_nan(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _factor(text: str) -> float:
    factor = _number_or_nan(text)
    if not 0 <= factor <= LARGEST:
        raise argparse.ArgumentTypeError(f"expected a number from 0 to {LARGEST:g}, not {text!r}")
    return factor


def _seconds(text: str) -> float:
    seconds = _number_or_nan(text)
    if not seconds > 0:
        raise argparse.ArgumentTypeError(f"expected a number of seconds above 0, not {text!r}")
    return seconds
