"""Compiling ahead beside a running renderer, and putting off what is asked for too soon."""

from collections.abc import Callable
from subprocess import Popen

from core.kernel_cache.precompile import KernelSet, receipt_path, start_warm_up

# The uses that `core.render.warm_up` can rehearse, the most urgent first, and what the user is told of each.
USES = {
    "picking": "selecting",
    "denoising": "denoising",
    "animation": "animation",
    "guiding": "path guiding",
    "views": "the views",
    "profiler": "the profiler",
    "persistent": "the persistent scheduler",
    "wavefront": "the wavefront scheduler",
    "studio": "softboxes and shadow catchers",
    "megakernel": "the megakernel",
    "optix": "OptiX",
}
ON_REQUEST = ("megakernel", "optix")  # The first can take minutes, and the second much memory.
AT_LEISURE = ["studio"]  # Nothing waits for these, so they have a process of their own, which gives way.


class BackgroundCompiler:
    """Tells whether a use of the renderer can begin without compiling, and has its kernels compiled if not.

    Where waiting would not help, every use counts as ready, and compiles when it begins: before the first
    `follow`, without a cache, and after the process has failed.
    """

    def __init__(self) -> None:
        self._target: tuple[str, KernelSet] | None = None  # An arch, and what the scene needs.
        self._missing: list[str] = []
        self._asked: set[str] = set()  # The missing uses that were asked for since the last `follow`.
        self._put_off: dict[str, tuple[str, Callable[[], object]]] = {}  # A use and an action, by topic.
        self._process: Popen[bytes] | None = None
        self._promised: list[str] = []  # The uses that the process was started for.

    def is_ready(self, use: str) -> bool:
        """A caller that is refused asks again in each frame, for as long as it wants that use."""
        if use in self._missing:
            self._asked.add(use)
        return use not in self._missing

    def when_ready(self, use: str, action: Callable[[], object], *, topic: str) -> None:
        """Call `action` now, or else in a later `follow`. It replaces one on the same topic that waits."""
        self.cancel(topic)
        if self.is_ready(use):
            action()
        else:
            self._put_off[topic] = use, action

    def cancel(self, topic: str) -> None:
        self._put_off.pop(topic, None)

    def follow(self, arch: str, scheduler: str, kernels: KernelSet) -> list[str]:
        """Call this in each frame, with what the renderer has. Returns the uses that are being waited for."""
        if (arch, kernels) != self._target:
            self.close()
            self._target = arch, kernels
            self._missing = list(USES)

        # The process is asked first, so that all its receipts are seen if it has ended.
        has_ended = self._process is not None and self._process.poll() is not None
        self._missing = [use for use in self._missing if _lacks_receipt(arch, use, kernels)]
        if has_ended:
            self._stop()
            if any(use in self._missing for use in self._promised):
                self._missing = []

        for topic, (use, action) in list(self._put_off.items()):
            if topic in self._put_off:  # An earlier action may have cancelled it.
                self.when_ready(use, action, topic=topic)
        awaited = [use for use in self._missing if use in self._asked]
        self._asked = set()

        wanted = [use for use in self._missing if use in awaited or use not in ON_REQUEST]
        urgent = [use for use in wanted if use not in AT_LEISURE]
        if urgent and self._promised == AT_LEISURE:
            self._stop()
        if wanted and not self._process:
            self._start(arch, scheduler, kernels, urgent or wanted)
        return awaited

    def close(self) -> None:
        """End the process. What it has compiled stays in the cache."""
        self._stop()
        self._target = None
        self._missing = []

    def _start(self, arch: str, scheduler: str, kernels: KernelSet, uses: list[str]) -> None:
        self._promised = uses
        try:
            self._process = start_warm_up(arch, scheduler, kernels, uses, in_background=True)
        except OSError:
            self._missing = []

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with process:  # This closes its pipe, and waits for it.
                process.kill()


def _lacks_receipt(arch: str, use: str, kernels: KernelSet) -> bool:
    receipt = receipt_path(arch, use, kernels)
    return receipt is not None and not receipt.exists()
