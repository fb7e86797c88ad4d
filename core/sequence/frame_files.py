"""Where the frames of a job are on disk. Each file says what job it is of, so nothing else is kept.

A job has a folder of its own beside its output, named after all that its frames depend on. The frames of a
video wait there until it is whole. Numbered images go there when another job takes their names, and come back
when their own job is run again.
"""

import hashlib
import json
import os
import re
import secrets
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from core.formats.atomic import HIDDEN, commit, locked, stamp
from core.formats.destination import unused
from core.formats.in_use import move
from core.sequence.frame_image import FrameImage, Identity, read_label, read_shrinking
from core.util.text import logger

log = logger(__name__)

PLACEHOLDER = re.compile(r"(.*?)(#+)([^#]*)", re.DOTALL)  # The last run of them.
DIGEST_DIGITS = 8


@dataclass(frozen=True)
class Pattern:
    """The names of numbered files, such as `a.####.png`."""

    folder: Path
    before: str
    digits: int  # At least.
    after: str

    @staticmethod
    def of(path: Path) -> "Pattern | None":
        match = PLACEHOLDER.fullmatch(path.name)
        return Pattern(path.parent, match[1], len(match[2]), match[3]) if match else None

    @property
    def stem(self) -> str:
        return self.before.rstrip("._- ") or "frames"

    def path(self, number: int) -> Path:
        return self.folder / f"{self.before}{number:0{self.digits}}{self.after}"

    def includes(self, path: Path) -> bool:
        is_beside = os.path.realpath(path.parent) == os.path.realpath(self.folder)
        return is_beside and self._number(path.name) is not None

    def existing(self) -> dict[int, Path]:
        """Find the files that have such a name, by their numbers."""
        files = self.folder.iterdir() if self.folder.is_dir() else ()
        found = ((number, file) for file in files if (number := self._number(file.name)) is not None)
        return dict(sorted(found))

    def _number(self, name: str) -> int | None:
        match = re.fullmatch(f"{re.escape(self.before)}([0-9]+){re.escape(self.after)}", name)
        return int(match[1]) if match and name == self.path(int(match[1])).name else None


def digest(identity: Identity) -> str:
    return hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()


def job_folder(folder: Path, stem: str, identity: Identity) -> Path:
    return folder / f"{stem}.{digest(identity)[:DIGEST_DIGITS]}.frames"


def differences(ours: Identity, theirs: Identity) -> str:
    return ", ".join(name for name in {**ours, **theirs} if ours.get(name) != theirs.get(name))


class FrameFiles:
    """The frames of one job, under the names of a pattern. All failures raise `OSError`."""

    def __init__(self, pattern: Pattern, identity: Identity) -> None:
        # Other threads write, and CUDA's compiler leaves the folder that relative paths start in.
        self.pattern = pattern = replace(pattern, folder=pattern.folder.absolute())
        self._identity = identity
        self._job_folder = job_folder(pattern.folder, pattern.stem, identity)
        self._draft_prefix = f"{HIDDEN}{digest(identity)[:DIGEST_DIGITS]}-"
        self._shrinking: dict[str, str] = {}  # Of all its frames. No device is needed to know the identity.
        self._claimed: set[int] = set()
        self._has_written = False

    def claim(self) -> set[int]:
        """Leave only this job's frames under the names, and give the numbers of those."""
        self.pattern.folder.mkdir(parents=True, exist_ok=True)
        with locked(self.pattern.folder):  # Other ranges of the job may be starting too.
            self._move_others_aside()
            self._bring_ours_back()
        self._job_folder_stamp = stamp(self._job_folder)
        frames = self.pattern.existing()
        for file in frames.values():
            self._shrinking.update(read_shrinking(file))
        self._claimed = set(frames)
        return self._claimed

    def write(self, image: FrameImage) -> None:
        """The file appears whole or not at all. Several threads and runs may write at once."""
        path = self.pattern.path(image.number)
        draft = path.with_name(f"{self._draft_prefix}{secrets.token_hex(4)}-{path.name}")
        self._require_same_textures(image)
        try:
            draft.touch()  # The image library would not say why it cannot.
            image.write(draft, self._identity)
            is_taken = os.path.lexists(path) and not self._is_ours(path, image.number)
            if is_taken or stamp(self._job_folder) != self._job_folder_stamp:
                self._job_folder.mkdir(exist_ok=True)
                commit(draft, self._job_folder / path.name)
                raise OSError(
                    f"another job has taken these names. This one's frames are in {self._job_folder}"
                )
            commit(draft, path)
            self._has_written = True
        except OSError as error:
            if not self._is_ours(path, image.number):  # Or else another run has written it meanwhile.
                raise OSError(f"cannot write {path}: {error.strerror or error}") from error
        finally:
            with suppress(OSError):
                draft.unlink()

    def remove_spare_drafts(self) -> None:
        """Remove those of finished frames, which a killed process leaves. Any other may be in use."""
        for draft in self.pattern.folder.glob(f"{self._draft_prefix}*-*"):
            _, name = draft.name.removeprefix(self._draft_prefix).split("-", 1)
            with suppress(OSError):
                if (self.pattern.folder / name).exists():
                    draft.unlink()

    def _require_same_textures(self, image: FrameImage) -> None:
        if not self._has_written:  # Another run may have got there first, with other memory.
            for number, file in self.pattern.existing().items():
                if number not in self._claimed and self._is_ours(file, number):
                    self._shrinking.update(read_shrinking(file))
        if any(self._shrinking.setdefault(key, sizes) != sizes for key, sizes in image.shrinking.items()):
            raise OSError(
                f"cannot write {self.pattern.path(image.number)}: "
                "device memory gave its textures other sizes than those of the frames so far. "
                "Go on with the same --memory and as much free, or delete those frames"
            )

    def _is_ours(self, file: Path, number: int) -> bool:
        return read_label(file) == (self._identity, number)

    def _bring_ours_back(self) -> None:
        set_aside = replace(self.pattern, folder=self._job_folder)
        for number, file in set_aside.existing().items():
            if self._is_ours(file, number):
                move(file, self.pattern.path(number))
        with suppress(OSError):
            self._job_folder.rmdir()

    def _move_others_aside(self) -> None:
        folder, stem = self.pattern.folder, self.pattern.stem
        for_strangers = unused(folder / f"{stem}.old.frames")
        moves: dict[tuple[Path, str], list[Path]] = defaultdict(list)
        for number, file in self.pattern.existing().items():
            label = read_label(file)
            if label is None or label[1] != number:
                moves[for_strangers, "are not of this job"].append(file)
            elif label[0] != self._identity:
                reason = f"are of a job that differs in {differences(self._identity, label[0])}"
                moves[job_folder(folder, stem, label[0]), reason].append(file)
        for (place, reason), files in moves.items():
            place.mkdir(exist_ok=True)
            for file in files:
                move(file, place / file.name)
            log.info(
                "The earlier frames (%d, from %s) %s. They are now in %s.",
                len(files),
                files[0],
                reason,
                place,
            )
