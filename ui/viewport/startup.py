"""From an empty window to a running viewport.

The scene is read on a thread, and then its kernels are compiled in a process, while this thread keeps the
window alive. Only then is Taichi imported.
"""

import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from subprocess import Popen

from imgui_bundle import imgui

from core.kernel_cache.precompile import KernelSet, start_compiling
from ui.job.job import Job, prepare_job
from ui.panels.controls import pressed
from ui.panels.notices import Notices
from ui.panels.overlays import draw_message
from ui.terminal.console import console
from ui.terminal.interrupt import Interruption, deferred_interrupt, uninterrupted
from ui.viewport.copies import recovery_folder
from ui.viewport.loading import Loading
from ui.viewport.window import Window

COMPILING = "Compiling the kernels, which is needed once for each kind of scene"
STARTING = "Starting the renderer"
FRAME_SECONDS = 0.1  # A message needs few frames, and they take time from the work that it describes.


class _WindowClosedError(Exception):
    """The user has quit before there was an image."""


def run_viewport(window: Window, flags: Namespace, notices: Notices) -> None:
    """Show the scene that `flags` name until the user quits. Raises `SceneError` if it is bad."""
    try:
        job = _load_and_compile(window, flags)
    except _WindowClosedError:
        return
    window.show_message(STARTING)
    with uninterrupted():
        from ui.viewport.viewport import Viewport
    with closing(Viewport(job, window, notices, recovery_folder())) as viewport:
        viewport.run()


def _load_and_compile(window: Window, flags: Namespace) -> Job:
    start = time.monotonic()
    with deferred_interrupt() as interrupted:
        loading = Loading(flags.scene, lambda: prepare_job(flags, is_windowed=True))
        _wait(window, interrupted, until=lambda: loading.done, status=lambda: loading.status)
        job = loading.result()
        window.set_scene_name(job.scene.name)
        window.fit(job.scene.settings.resolution)
        with _compiler(job) as compiler:
            if compiler:
                console.print(f"{COMPILING}.")
                _wait(
                    window,
                    interrupted,
                    until=lambda: compiler.poll() is not None,
                    status=lambda: f"{COMPILING}: {time.monotonic() - start:.0f} s",
                )
    return job


@contextmanager
def _compiler(job: Job) -> Iterator[Popen[bytes] | None]:
    """The process that fills a cold kernel cache, if one is needed. It does not outlive the block."""
    scene = job.scene
    process = start_compiling(job.flags.arch, scene.settings.scheduler, KernelSet.of(scene))
    try:
        yield process
    finally:
        if process:
            process.terminate()
            process.wait()


def _wait(
    window: Window, interrupted: Interruption, until: Callable[[], bool], status: Callable[[], str]
) -> None:
    """Draw frames, and heed the user's wish to quit."""
    while True:
        with window.frame(wait=FRAME_SECONDS):
            draw_message(status())
            escape = pressed(imgui.Key.escape)
        if interrupted.is_set():
            interrupted.raise_if_terminated()
            raise KeyboardInterrupt
        if window.take_close_request() or escape:
            raise _WindowClosedError
        if until():
            return
