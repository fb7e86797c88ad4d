"""`--merge`: joining the parts of a frame."""

import logging
from argparse import Namespace
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import pairwise

from core import SceneError
from core.checkpoint import Checkpoint, merge
from core.errors import located
from core.formats.checkpoints import read_checkpoint
from core.formats.destination import Destination, Ending, save_under_a_free_name
from core.render.saving import save_checkpoint
from ui.job.arguments import refuse_together
from ui.job.outputs import Outputs, default_image_path
from ui.job.overrides import VIEW_FLAGS, override_settings
from ui.job.results import report_saved, writing

log = logging.getLogger(__name__)


def run_merge(flags: Namespace) -> None:
    refuse_together(flags, "merge", ("resume", "cluster", "stats", "timing", "sample_map", "frames", "quick"))
    for name in (*VIEW_FLAGS, "at", "animation", "fps", "turntable", "shutter"):
        if getattr(flags, name) is not None:
            log.warning("--%s does nothing with --merge.", name.replace("_", "-"))
    Outputs(image=flags.out).check()
    destination = Destination(flags.out) if flags.out else None
    checkpoint = _as_flagged(merge((str(path), read_checkpoint(path)) for path in flags.merge), flags)
    if not checkpoint.is_adaptive:
        _warn_of_gaps(checkpoint)
    path = flags.out or default_image_path(checkpoint.provenance.scene, checkpoint.samples, datetime.now())
    write = partial(save_checkpoint, checkpoint=checkpoint, arch=flags.arch)
    with writing(path):
        if destination:
            path = destination.save(write, Ending.FINISHED if checkpoint.is_finished else Ending.STOPPED)
        else:
            path = save_under_a_free_name(path, write)
    report_saved(path, checkpoint.samples)


def _warn_of_gaps(checkpoint: Checkpoint) -> None:
    """Name the samples that no part has, from sample 0 to the last that a part was to render."""
    ranges, settings = checkpoint.ranges, checkpoint.provenance.settings
    end = (settings.first_sample + settings.spp) * ranges.pixels
    for before, after in pairwise([range(0), *ranges.spans, range(end, end)]):
        if gap := range(before.stop, after.start):
            log.warning("No part has all of %s.", ranges.describe(gap))


def _as_flagged(checkpoint: Checkpoint, flags: Namespace) -> Checkpoint:
    """Flags can change how it is shown, and no more."""
    if flag := "--denoise" if flags.denoise else "--aovs" if flags.aovs and not checkpoint.aovs else None:
        advice = f"merge into an .exr, and --resume that with {flag}"
        raise SceneError(f"{flag} needs the scene" + ("" if checkpoint.is_adaptive else f": {advice}"))
    own = checkpoint.provenance.settings
    settings = replace(override_settings(own, flags), spp=own.spp, first_sample=own.first_sample)
    provenance = replace(
        checkpoint.provenance, settings=replace(settings, denoise=False, aovs=bool(checkpoint.aovs))
    )
    with located(flags.merge[0]):
        checkpoint.provenance.require_same(provenance, "the flags")
    return replace(checkpoint, provenance=provenance)
