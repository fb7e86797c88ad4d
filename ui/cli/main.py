"""The command line: from arguments to an exit status.

Taichi and OpenGL take seconds to load, and a server may have no OpenGL, so each is imported when needed.
"""

import logging
from argparse import Namespace
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import scenes
from core import DeviceError, RenderSettings, SceneError
from core.util.garbage_collection import collector_paused
from ui.cli.merging import run_merge
from ui.job.animation_flags import asks_for_sequence
from ui.job.arguments import build_parser
from ui.job.job import Job, prepare_job
from ui.job.overrides import override_settings, still_true, still_true_in_studio
from ui.panels.notices import Notices
from ui.terminal.console import TerminalLog, console, logging_to, print_result
from ui.terminal.interrupt import Terminated, uninterrupted
from ui.viewport import NoDisplayError

log = logging.getLogger(__name__)

SUCCESS, FAILURE, BAD_INPUT = 0, 1, 2
SECONDS_WITHOUT_DISPLAY = 60.0
STARTING = "Starting the renderer. The first run compiles its kernels, which can take half a minute."


def main(argv: Sequence[str] | None = None) -> int:
    """Run Wavelight, and return its exit status."""
    with logging_to(terminal := TerminalLog()):
        try:
            flags = build_parser().parse_args(argv)
            terminal.addFilter(still_true(flags))
            _run(flags, terminal)
        except SceneError as error:
            log.error("%s", error)
            return BAD_INPUT
        except (DeviceError, OSError) as error:
            log.error("%s", error)
            return FAILURE
        except MemoryError:
            log.error("out of memory")
            return FAILURE
        except KeyboardInterrupt:
            log.error("interrupted")
            return FAILURE
        except Terminated as termination:
            log.error("%s", termination)
            return termination.status
    return SUCCESS


def _run(flags: Namespace, terminal: TerminalLog) -> None:
    if flags.list:
        _list_scenes()
    elif flags.merge:
        run_merge(flags)
    elif flags.headless or flags.resume or flags.cluster or asks_for_sequence(flags):
        _render_headless(prepare_job(flags))
    else:
        _open_viewport(flags, terminal)


def _list_scenes() -> None:
    width = max(map(len, scenes.BUILT_IN))
    for name, description in scenes.BUILT_IN.items():
        print_result(f"{name:{width}}  {description}")


def _render_headless(job: Job) -> None:
    if not job.sequence:
        job.outputs.check_default_image(job.scene)
    console.print(STARTING)
    with uninterrupted(), collector_paused():
        from ui.cli.headless import run_headless
        from ui.cli.sequences import run_sequence

    if job.sequence:
        run_sequence(job, job.sequence)
    else:
        run_headless(job)


def _open_viewport(flags: Namespace, terminal: TerminalLog) -> None:
    resolution = override_settings(RenderSettings(), flags).resolution  # Until the scene says better.
    try:
        with uninterrupted():  # A server may lack the X11 library that these load.
            from ui.viewport.startup import run_viewport
            from ui.viewport.window import Window
        window = Window(Path(flags.scene).stem, resolution)
    except (ImportError, NoDisplayError) as error:
        _render_without_display(prepare_job(flags), error)
        return
    notices = Notices()
    notices.addFilter(still_true(flags))
    for handler in (terminal, notices) if flags.floor is not False else ():
        handler.addFilter(still_true_in_studio)
    with closing(window), logging_to(notices):
        run_viewport(window, flags, notices)


def _render_without_display(job: Job, cause: Exception) -> None:
    if job.flags.spp is None and job.time_limit is None and not job.sequence:
        log.info("No usable display (%s): rendering headless for up to a minute; see --spp, --time.", cause)
        job = replace(job, time_limit=SECONDS_WITHOUT_DISPLAY, ends_on_whole_sample=False)
    else:
        log.info("No usable display (%s): rendering headless.", cause)
    _render_headless(job)
