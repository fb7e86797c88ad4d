"""The system's fonts, which supply the scripts that the interface's own font lacks."""

import os
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from imgui_bundle import imgui
from PIL import ImageFont

Face = tuple[Path, int]  # A font file, and the index of a font in it.

# Dear ImGui merges 16 fonts at most. These cover Arabic, Hebrew, Japanese, Chinese, Korean, Indic scripts,
# Thai and symbols.
WINDOWS_FONTS = (
    "segoeui.ttf",
    "YuGothR.ttc",
    "msyh.ttc",
    "malgun.ttf",
    "Nirmala.ttf",
    "Nirmala.ttc",
    "LeelawUI.ttf",
    "seguisym.ttf",
)
MACOS_FONTS = ("Supplemental/Arial Unicode.ttf", "Hiragino Sans GB.ttc", "Apple Symbols.ttf")
LANGUAGES = ("ar", "he", "ja", "zh-cn", "zh-tw", "ko", "hi", "bn", "ta", "th", "ka", "hy", "am")
FONTCONFIG_SECONDS = 10  # It may have to build its cache first.


def merge_system_fonts(size: float) -> None:
    """Add them to the font that was added last. A glyph is rasterised only when it is first shown."""
    for path, index in system_faces():
        config = imgui.ImFontConfig()
        config.merge_mode = True
        config.font_no = index
        imgui.get_io().fonts.add_font_from_file_ttf(str(path), size, config)


@cache
def system_faces() -> list[Face]:
    if sys.platform == "win32":
        faces = [(Path(os.environ["SYSTEMROOT"], "Fonts", name), 0) for name in WINDOWS_FONTS]
    elif sys.platform == "darwin":
        faces = [(Path("/System/Library/Fonts", name), 0) for name in MACOS_FONTS]
    else:
        faces = list(_fontconfig_faces())
    return [face for face in faces if _is_usable(*face)]


def _fontconfig_faces() -> Iterator[Face]:
    """The user's preferred font for each of `LANGUAGES` that has one."""
    command = ["fc-match", "--sort", "--format", "%{lang}\t%{index}\t%{file}\n", "sans-serif:scalable=true"]
    try:
        listing = subprocess.run(command, capture_output=True, check=True, timeout=FONTCONFIG_SECONDS).stdout
    except (OSError, subprocess.SubprocessError):
        return
    missing = set(LANGUAGES)
    for row in (line.split("\t", 2) for line in os.fsdecode(listing).splitlines()):
        if covered := missing.intersection(row[0].split("|")):
            missing -= covered
            yield Path(row[2]), int(row[1])


def _is_usable(path: Path, index: int) -> bool:
    """Dear ImGui asserts on a file that is missing or damaged, and takes only paths in UTF-8."""
    try:
        ImageFont.FreeTypeFont(str(path).encode(), index=index)
    except (OSError, UnicodeError):
        return False
    return True
