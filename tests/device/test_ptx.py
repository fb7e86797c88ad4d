"""The patches to Taichi's PTX. test_old_drivers.py applies them to what Taichi really prints."""

from functools import partial

import pytest

from core import DeviceError
from core.device.compiler import spelled
from core.device.ptx import patch

HEAD = """.visible .entry clear_0(
\t.param .align 8 .b8 clear_0_param_0[32]
)
.maxntid 1, 1, 1
.minnctapersm 2
"""
BODY = """{
\tmov.b32 %r9, 0; // argument 0
\tmov.b32 %r7, 0; // argument 12
\tst.global.u32 [%rd6], %r7;
}"""


def test_arguments_become_loads_and_the_bounds_a_limit_on_registers():
    entry, text = patch("clear", HEAD + BODY, size=48, registers=64)
    assert entry == "clear_0"
    assert [line.strip() for line in text.splitlines()[1:7]] == [
        ".param .align 8 .b8 arguments[56]",
        ")",
        ".maxnreg 64 // 2",
        "{",
        "ld.param.b32 %r9, [arguments + 4 * 0];",
        "ld.param.b32 %r7, [arguments + 4 * 12];",
    ]


def test_a_kernel_that_does_nothing_needs_no_arguments():
    assert patch("clear", HEAD + "{ ret; }", size=8, registers=64)[1].endswith("{ ret; }")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (".entry", ".func", "0 entries"),
        ("}", "} .entry clear_1()", "2 entries"),
        ("param_0[32]", "param_0", "context 0 times"),
        ("%r7, 0;", "%rs7, 0;", "marker has an unknown form"),
        ("// argument", "//", "writes memory, but reads no argument"),
        (".minnctapersm 2\n", "", "launch bounds 0 times"),
    ],
)
def test_a_patch_that_does_not_fit_fails_with_the_cause(old, new, cause):
    with pytest.raises(DeviceError, match=f"the kernel clear: .*{cause}"):
        patch("clear", (HEAD + BODY).replace(old, new), size=48, registers=64)


def test_a_variant_is_spelled_without_addresses_or_refused():
    assert spelled((True, 3, patch)) == "(True, 3, <function patch>)"
    assert spelled((partial(patch, size=8),)) == "(functools.partial(<function patch>, size=8),)"
    with pytest.raises(DeviceError, match="known only by its address"):
        spelled((object(),))
