"""`--merge`: joining the parts of a frame."""

import logging
from argparse import Namespace
from dataclasses import replace
from datetime import datetime
from itertools import pairwise

from core import SceneError
from core.errors import located
from core.formats.frames import read_frame
from core.frame import Frame, merge
from core.saving import save_frame
from ui.arguments import refuse_together
from ui.outputs import Outputs, default_image_path, unused
from ui.overrides import override_settings
from ui.results import report_saved, writing

log = logging.getLogger(__name__)


def run_merge(flags: Namespace) -> None:
    refuse_together(flags, "merge", ("resume", "cluster", "stats", "timing", "sample_map"))
    if flags.denoise:
        raise SceneError("--denoise needs the scene: merge into an .exr, and --resume that with --denoise")
    Outputs(image=flags.out).check(inputs={})
    frame = _as_flagged(merge((str(path), read_frame(path)) for path in flags.merge), flags)
    for before, after in pairwise(frame.ranges.spans):
        log.warning("No part has all of %s.", frame.ranges.describe(range(before.stop, after.start)))
    path = flags.out or unused(default_image_path(frame.recipe.scene, frame.samples, datetime.now()))
    with writing(path):
        save_frame(path, frame, flags.arch)
    report_saved(path, frame.samples)


def _as_flagged(frame: Frame, flags: Namespace) -> Frame:
    """Flags can change how it is shown, and no more."""
    if flags.aovs and not frame.aovs:
        raise SceneError("--aovs needs the scene: merge into an .exr, and --resume that with --aovs")
    settings = override_settings(frame.recipe.settings, flags)
    recipe = replace(frame.recipe, settings=replace(settings, denoise=False, aovs=bool(frame.aovs)))
    with located(flags.merge[0]):
        frame.recipe.require_same(recipe, "the flags")
    return replace(frame, recipe=recipe)
