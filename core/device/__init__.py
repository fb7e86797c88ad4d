"""The device: starting it, its memory, and the small language that kernels are written in.

This package alone touches Taichi's private API and knows how CUDA differs from the CPU.
"""

import os
import warnings
from pathlib import Path

# Taichi reads these as it is imported. Without the first, starting it contacts a server.
os.environ["TI_SKIP_VERSION_CHECK"] = "ON"
os.environ["ENABLE_TAICHI_HEADER_PRINT"] = "0"
os.environ.setdefault("HOME", str(Path.home()))  # Taichi aborts without it.
warnings.filterwarnings("ignore", category=SyntaxWarning, module=".*taichi")  # Of one of its docstrings.

from core.device.array import Array, Columns, WarpArray
from core.device.compiler import func, kernel, kernel_within
from core.device.record import Record, Static

__all__ = ["Array", "Columns", "Record", "Static", "WarpArray", "func", "kernel", "kernel_within"]
