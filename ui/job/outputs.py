"""Where results go: checked before rendering, and named when they are written."""

import stat
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PureWindowsPath

from core import Scene, SceneError
from core.errors import located
from core.formats.atomic import real_path, require_unprotected
from core.formats.images import DISPLAY_SUFFIXES, LINEAR_SUFFIXES, PANORAMA_SUFFIXES, read_picture_description
from core.formats.importers import IMPORTERS
from core.formats.inputs import file_identity, require_not_an_input
from core.formats.metadata import read_progress
from core.formats.reading import parse_json_object
from core.formats.video import is_video_file
from core.sequence.frame_files import Pattern

DEFAULT_FOLDER = Path("renders")

Input = tuple[str, str | Path | None]  # A flag, and the file that it names.


@dataclass(frozen=True, kw_only=True)
class Outputs:
    """The paths of `--out`, `--stats`, `--timing` and `--sample-map`."""

    image: Path | None = None
    stats: Path | None = None
    timing: Path | None = None
    sample_map: Path | None = None

    def check(self, inputs: Iterable[Input] = (), *, allows_video: bool = False) -> None:
        """Raise `SceneError` for a path that cannot be written, or is taken by an input or another output."""
        if self.sample_map and self.sample_map.suffix.lower() not in DISPLAY_SUFFIXES:
            raise SceneError(f"--sample-map: {self.sample_map} must end in {', '.join(DISPLAY_SUFFIXES)}")
        if self.image and not (allows_video and is_video_file(self.image)):
            check_image_suffix(self.image, prefix="--out: ")
        flags_by_file = {file_identity(path): flag for flag, path in inputs if path}
        for flag, path in self._by_flag().items():
            _check_writable(path, flag)
            other = flags_by_file.setdefault(file_identity(path), flag)
            if other != flag and (flag, other) != ("--out", "--resume"):
                raise SceneError(f"{flag}: {path} is already the file of {other}")

    def check_against(self, scene: Scene) -> None:
        """Raise `SceneError` for a path that would replace a file that the scene reads.

        Nor may a report replace any other render, model or scene.
        """
        for flag, path in self._by_flag().items():
            with located(flag):
                require_not_an_input(path, scene)
                if flag == "--sample-map":
                    _require_no_render(path, self.image)
                elif flag != "--out":
                    _require_place_for_text(path)

    def check_default_image(self, scene: Scene) -> None:
        """Raise `SceneError` if `renders/` cannot be written. A viewport skips this: it may never save."""
        if not self.image:
            _check_writable(self.image_path(scene, scene.settings.spp), "without --out")

    def image_path(self, scene: Scene, samples: int) -> Path:
        """Where to save now."""
        return self.image or default_image_path(scene.output_name or scene.name, samples, datetime.now())

    def _by_flag(self) -> dict[str, Path]:
        reports = {"--stats": self.stats, "--timing": self.timing, "--sample-map": self.sample_map}
        return {flag: path for flag, path in {"--out": self.image, **reports}.items() if path}


def check_image_suffix(path: Path, prefix: str = "") -> None:
    suffixes = [*DISPLAY_SUFFIXES, *LINEAR_SUFFIXES]
    if path.suffix.lower() not in suffixes:
        raise SceneError(f"{prefix}{path} must end in one of {', '.join(suffixes)}")


def default_image_path(name: str, samples: int, moment: datetime) -> Path:
    # A Windows path splits at both kinds of slash, and scene files travel between systems.
    return (
        DEFAULT_FOLDER
        / f"{PureWindowsPath(name).name or 'scene'}.{moment:%Y-%m-%d_%H-%M-%S}.{samples}spp.png"
    )


def spare_folders() -> list[Path]:
    """Where an image may go when its own folder is full or read-only, the most convenient first."""
    folders = [Path.home()]
    with suppress(FileNotFoundError):  # No temporary folder can be written.
        folders.append(Path(tempfile.gettempdir()))
    return folders


def _require_no_render(path: Path, image: Path | None) -> None:
    frames = Pattern.of(image) if image else None
    if frames and frames.includes(path):
        raise SceneError(f"{path} is a frame of --out")
    try:
        read_progress(read_picture_description(path))
    except SceneError:
        return
    raise SceneError(f"{path} is a render; choose another name")


def _require_place_for_text(path: Path) -> None:
    target = real_path(path)
    if target.suffix.lower() in (*PANORAMA_SUFFIXES, *IMPORTERS) or is_video_file(target):
        raise SceneError(f"it writes text, but {path} is the name of an image, a video or a model")
    try:
        content = parse_json_object(target.read_bytes())
    except (OSError, SceneError):
        return
    if "Camera" in content:
        raise SceneError(f"{path} is a scene file; choose another name")


def _check_writable(path: Path, flag: str) -> None:
    """Rehearse the path in a scratch folder inside the nearest one that exists, leaving nothing behind."""
    try:
        with suppress(FileNotFoundError, NotADirectoryError):
            if not stat.S_ISREG(path.stat().st_mode):
                raise SceneError(f"{flag}: {path} is {'a folder' if path.is_dir() else 'not a regular file'}")
        require_unprotected(path)
        target = real_path(path)
        folder = next(parent for parent in target.parents if parent.exists())
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            (scratch / target.relative_to(folder)).mkdir(parents=True)
    except OSError as error:
        raise SceneError(f"{flag}: cannot write {path}: {error.strerror}") from error
