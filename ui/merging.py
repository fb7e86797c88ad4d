"""`--merge`: joining the parts of a frame."""

import logging
from argparse import Namespace
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import pairwise

from core import SceneError
from core.errors import located
from core.formats.destination import Destination, Ending, save_under_a_free_name
from core.formats.frames import read_frame
from core.frame import Frame, merge
from core.saving import save_frame
from ui.arguments import refuse_together
from ui.outputs import Outputs, default_image_path
from ui.overrides import VIEW_FLAGS, override_settings
from ui.results import report_saved, writing

log = logging.getLogger(__name__)


def run_merge(flags: Namespace) -> None:
    refuse_together(flags, "merge", ("resume", "cluster", "stats", "timing", "sample_map"))
    for name in VIEW_FLAGS:
        if getattr(flags, name) is not None:
            log.warning("--%s does nothing with --merge.", name.replace("_", "-"))
    Outputs(image=flags.out).check(inputs={})
    destination = Destination(flags.out) if flags.out else None
    frame = _as_flagged(merge((str(path), read_frame(path)) for path in flags.merge), flags)
    if not frame.is_adaptive:
        _warn_of_gaps(frame)
    path = flags.out or default_image_path(frame.recipe.scene, frame.samples, datetime.now())
    write = partial(save_frame, frame=frame, arch=flags.arch)
    with writing(path):
        if destination:
            path = destination.save(write, Ending.FINISHED if frame.is_finished else Ending.STOPPED)
        else:
            path = save_under_a_free_name(path, write)
    report_saved(path, frame.samples)


def _warn_of_gaps(frame: Frame) -> None:
    """From sample 0 to the last that a part was to render."""
    ranges, settings = frame.ranges, frame.recipe.settings
    end = (settings.first_sample + settings.spp) * ranges.pixels
    for before, after in pairwise([range(0), *ranges.spans, range(end, end)]):
        if gap := range(before.stop, after.start):
            log.warning("No part has all of %s.", ranges.describe(gap))


def _as_flagged(frame: Frame, flags: Namespace) -> Frame:
    """Flags can change how it is shown, and no more."""
    if flag := "--denoise" if flags.denoise else "--aovs" if flags.aovs and not frame.aovs else None:
        advice = f"merge into an .exr, and --resume that with {flag}"
        raise SceneError(f"{flag} needs the scene" + ("" if frame.is_adaptive else f": {advice}"))
    own = frame.recipe.settings
    settings = replace(override_settings(own, flags), spp=own.spp, first_sample=own.first_sample)
    recipe = replace(frame.recipe, settings=replace(settings, denoise=False, aovs=bool(frame.aovs)))
    with located(flags.merge[0]):
        frame.recipe.require_same(recipe, "the flags")
    return replace(frame, recipe=recipe)
