"""The bitcode files, which are shipped so that users need no LLVM.

After editing a `.ll` file, assemble them again with `python -P core/device/bitcode.py`.
"""

import sys
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).with_name("llvm")
OPTIX_BITCODE = FOLDER.with_name("optix") / "intrinsics.bc"

_X86 = "p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
# LLVM prints a warning for each kernel unless the bitcode has the data layout of Taichi's own.
DATA_LAYOUTS = {
    "cuda": "",
    "cpu-linux": f"e-m:e-{_X86}",
    "cpu-win32": f"e-m:w-{_X86}",
    "cpu-darwin": "e-m:o-i64:64-i128:128-n32:64-S128",
}


@cache
def bitcode_path(arch: str) -> Path:
    return FOLDER / ("cuda.bc" if arch == "cuda" else f"cpu-{sys.platform}.bc")


def assemble(target: str) -> bytes:
    """Assemble the bitcode for a key of `DATA_LAYOUTS`."""
    names = ("common", "cuda") if target == "cuda" else ("common", "cpu", "simd")
    return _assemble([FOLDER / f"{name}.ll" for name in names], DATA_LAYOUTS[target])


def assemble_optix() -> bytes:
    return _assemble([OPTIX_BITCODE.with_suffix(".ll")], DATA_LAYOUTS["cuda"])


def _assemble(sources: list[Path], data_layout: str) -> bytes:
    """Taichi reads LLVM 15 or older: llvmlite 0.43."""
    from llvmlite import binding

    text = "".join(source.read_text("utf-8") for source in sources)
    module = binding.parse_assembly(f'target datalayout = "{data_layout}"\n{text}', binding.create_context())
    module.verify()
    return bytes(module.as_bitcode())


if __name__ == "__main__":
    for name in DATA_LAYOUTS:
        (FOLDER / f"{name}.bc").write_bytes(assemble(name))
    OPTIX_BITCODE.write_bytes(assemble_optix())
