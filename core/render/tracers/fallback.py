"""Going on with the software tree when OptiX fails in the middle of a render."""

from collections.abc import Callable

from core.errors import DeviceError, OptixError, OutOfDeviceMemoryError
from core.render.resources import RenderResources
from core.render.tracers.verdict import Case, Verdict, forget, remember


def with_fallback(
    resources: RenderResources, trace: Callable[[], None], undo: Callable[[], None] = lambda: None
) -> None:
    """Call `trace`. If OptiX fails in it, and was the choice of `auto`, do so again in software."""
    try:
        trace()
    except DeviceError as error:
        if isinstance(error, OutOfDeviceMemoryError) or not resources.may_give_up_optix:
            raise
        # A faulty launch ends all CUDA work of this process. Then the next must not take OptiX again.
        case = Case.of(resources.device_scene.uploaded)
        remember(case, Verdict(fault="the card once failed with it"))
        resources.give_up_optix(str(error))
        forget(case)
        if not isinstance(error, OptixError):  # It may have come after the samples were added.
            raise
        undo()
        trace()
