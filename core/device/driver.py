"""What a device must offer beside running kernels: memory by address, and a clock."""

from contextlib import AbstractContextManager
from typing import Any, Protocol

from numpy.typing import NDArray


class Driver(Protocol):
    """A device. Its calls take effect in order, among themselves and with kernel launches."""

    arch: str  # "cuda" or "cpu".
    name: str
    warp_size: int
    stream: Any  # Where kernels are launched.

    def allocate(self, size: int) -> int:
        """Give the address of `size` uninitialised bytes, aligned to a cache line."""

    def free(self, address: int) -> None: ...

    def free_bytes(self) -> float:
        """Give how much more could be allocated. That is infinite where no limit is known."""

    def trim(self) -> None:
        """Give other programs the memory that was freed. Until then it is kept for quick reuse."""

    def free_stacks(self) -> None:
        """Give back the threads' stacks, which are as large as any launch so far has needed."""

    def fill(self, address: int, size: int, byte: int) -> None: ...

    def upload(self, address: int, source: NDArray[Any]) -> None: ...

    def enqueue_upload(self, address: int, source: NDArray[Any]) -> None:
        """Upload a small array in `stream`, without waiting for what was launched before."""

    def download(self, address: int, target: NDArray[Any]) -> None: ...

    def aside(self) -> AbstractContextManager[None]:
        """Launch kernels on a second stream, so that they may overlap later ones until `join`."""

    def join(self) -> None:
        """Make later kernels wait for those that were launched `aside`."""

    def synchronize(self) -> None:
        """Wait for everything that was launched."""

    def mark(self) -> Any:
        """Record the moment at which the device gets this far, without waiting for it."""

    def milliseconds(self, start: Any, end: Any) -> float:
        """Wait for `end`, and give the time between two marks."""
