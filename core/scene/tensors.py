"""The arrays of other libraries, such as PyTorch, JAX and CuPy, as numpy's."""

from dataclasses import dataclass
from typing import Any

import numpy as np

HOST = (1, 0)  # DLPack's name for the CPU's memory.


def is_tensor(value: object) -> bool:
    return hasattr(value, "__dlpack__") and not isinstance(value, np.ndarray)


def to_numpy(tensor: Any) -> np.ndarray:
    """Share a tensor's memory if it is on the host, and else copy it there."""
    if hasattr(tensor, "detach"):  # PyTorch exports none with a gradient, and long ignored `dl_device`.
        tensor = tensor.detach().cpu()
    return np.from_dlpack(tensor if tensor.__dlpack_device__()[0] == HOST[0] else _CopyOnHost(tensor))


@dataclass(frozen=True)
class _CopyOnHost:
    """It asks a tensor's library for the copy, which numpy does only from 2.1 on."""

    tensor: Any

    def __dlpack__(self, **options: Any) -> Any:
        return self.tensor.__dlpack__(**options | {"dl_device": HOST, "copy": True})

    def __dlpack_device__(self) -> tuple[int, int]:
        return HOST
