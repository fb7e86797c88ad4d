"""Measurements of speed. Run each as a module from the project's root: `python -m benchmarks.speed`."""

from importlib.util import find_spec

# They trace with the software tree unless they name another, so no trial or switch falls into a timing.
if find_spec("taichi"):  # Blender's Python runs the workers, and lacks what the renderer needs.
    from core.settings import RenderSettings

    RenderSettings.tracer = "software"
    vars(RenderSettings)["__init__"].__kwdefaults__["tracer"] = "software"
