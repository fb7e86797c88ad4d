"""What a device must offer beside running kernels: memory by address, and a clock."""

from contextlib import AbstractContextManager
from typing import Any, Protocol

from numpy.typing import NDArray


class Driver(Protocol):
    """Calls take effect in order, among themselves and with kernel launches."""

    arch: str  # "cuda" or "cpu".
    name: str
    warp_size: int
    stream: Any  # Where kernels are launched.

    def allocate(self, size: int) -> int:
        """The address of `size` uninitialised bytes, aligned to a cache line."""

    def free(self, address: int) -> None: ...

    def free_bytes(self) -> float:
        """How much more could be allocated. It is infinite where no limit is known."""

    def trim(self) -> None:
        """Give other programs the memory that was freed. Until then it is kept for quick reuse."""

    def fill(self, address: int, size: int, byte: int) -> None: ...

    def upload(self, address: int, source: NDArray[Any]) -> None: ...

    def download(self, address: int, target: NDArray[Any]) -> None: ...

    def aside(self) -> AbstractContextManager[None]:
        """Kernels that are launched within it may run beside later ones, until `join`."""

    def join(self) -> None: ...

    def synchronize(self) -> None:
        """Wait for everything that was launched."""

    def mark(self) -> Any:
        """The moment at which the device gets this far. Does not wait for it."""

    def milliseconds(self, start: Any, end: Any) -> float:
        """The time between two marks, which this uses up. Waits for `end`."""
