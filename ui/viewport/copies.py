"""Recovery copies on disk. Each is a scene file, a note of where it belongs, and a lock.

A window holds the lock for as long as it lives, and the system lets go of it when the process dies. So a copy
that can be locked has been abandoned, and only one window gets it.
"""

import json
import os
import secrets
import shutil
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock
from platformdirs import user_state_path
from pydantic import TypeAdapter

from core import Scene
from core.formats import save_scene
from core.formats.atomic import write_atomically
from core.formats.scene_json.saving.assets import SUFFIX, assets_folder
from ui.job.stamps import Stamp, stamp

PREFIX = "edits-"
# For so long, a window may still need the assets of a copy that it has recovered.
ASSET_SECONDS = 7 * 24 * 3600


@dataclass(frozen=True)
class Note:
    source: str = "recovered.json"  # The scene's absolute path, or its built-in name.
    stamp: Stamp = None  # Of that file, when it was read or saved.
    overruled: tuple[str, ...] = ()  # The flags that would undo the edits.
    floor: str | None = None  # The name of the studio's floor, while the model stands on that.


class RecoveryCopy:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._note = path.with_suffix(".note")
        self._lock = FileLock(path.with_suffix(".lock"), timeout=0, thread_local=False)
        self._was_abandoned = False

    @staticmethod
    def new(folder: Path) -> "RecoveryCopy":
        """It touches the disk only once it is written."""
        return RecoveryCopy(folder / f"{PREFIX}{secrets.token_hex(8)}.json")

    @property
    def written_at(self) -> float:
        """The time of its last write, in seconds since the epoch."""
        nanoseconds, _ = stamp(self.path) or (0, 0)
        return nanoseconds / 1e9

    def read_note(self) -> Note:
        """Read where the copy belongs. Without a valid note, it is a scene that belongs nowhere."""
        with suppress(OSError, ValueError, RecursionError):
            note = TypeAdapter(Note).validate_python(json.loads(self._note.read_bytes()))
            if note.source and "\0" not in note.source:
                return note
        return Note()

    def claim(self) -> bool:
        """Returns whether it was abandoned, and is now this window's."""
        try:
            self._lock.acquire()
        except OSError:
            return False
        self._was_abandoned = True
        with suppress(OSError):
            os.utime(assets_folder(self.path))
        if not self.path.exists():  # Its window has just removed it.
            self.remove()
        return self._lock.is_locked

    def write(self, scene: Scene, note: Note) -> None:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._lock.acquire()
        with write_atomically(self._note) as draft:
            draft.write_text(json.dumps(asdict(note)), encoding="ascii")
        save_scene(scene, self.path)

    def release(self) -> None:
        """Leave it for the next start."""
        self._lock.release(force=True)

    def remove(self) -> None:
        with suppress(OSError):
            self.path.unlink(missing_ok=True)
            self._note.unlink(missing_ok=True)
        if not self._was_abandoned:
            shutil.rmtree(assets_folder(self.path), ignore_errors=True)
        self.release()
        with suppress(OSError):
            Path(self._lock.lock_file).unlink()


def recovery_folder() -> Path:
    return user_state_path("wavelight", appauthor=False).absolute() / "recovery"


def claim_abandoned(folder: Path) -> list[RecoveryCopy]:
    """Claim the copies that no window holds, and give them with the newest first."""
    try:
        for assets in folder.glob(f"{PREFIX}*{SUFFIX}"):
            if (
                not assets.with_suffix(".json").exists()
                and time.time() - assets.stat().st_mtime > ASSET_SECONDS
            ):
                shutil.rmtree(assets, ignore_errors=True)
        copies = [RecoveryCopy(path) for path in folder.glob(f"{PREFIX}*.json")]
    except OSError:
        return []
    return sorted((copy for copy in copies if copy.claim()), key=lambda copy: -copy.written_at)
