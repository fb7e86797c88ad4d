"""The real viewport on the current display, for a script to work."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from core import DeviceError, SceneError
from ui.job.arguments import build_parser
from ui.job.job import prepare_job
from ui.panels.notices import Notices
from ui.session.sizing import Size
from ui.viewport import NoDisplayError
from ui.viewport.viewport import Viewport
from ui.viewport.window import Window


@contextmanager
def open_viewport(arguments: list[str], size: Size, kind: type[Window] = Window) -> Iterator[Viewport]:
    """As `app.py` with those arguments would. If it cannot start, the process ends with the cause."""
    with ExitStack() as stack:
        config = stack.enter_context(tempfile.TemporaryDirectory())
        os.environ["XDG_CONFIG_HOME"] = config  # The usual layout, rather than the user's.
        try:
            job = prepare_job(build_parser().parse_args(arguments), is_windowed=True)
            window = stack.enter_context(closing(kind(job.scene.name, size)))
            window.resize(size)
            window.show_message("Starting")
            if window.size != size:
                raise SystemExit(f"error: the window is {window.size}, not {size}: use a larger screen")
            viewport = stack.enter_context(closing(Viewport(job, window, Notices(), Path(config))))
        except NoDisplayError as error:
            raise SystemExit(f"error: no usable display ({error}); xvfb-run gives a virtual one") from None
        except (SceneError, DeviceError) as error:
            raise SystemExit(f"error: {error}") from None
        yield viewport
