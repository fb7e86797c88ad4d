"""Keeping a recovery copy of unsaved edits, and offering those that earlier runs have left."""

import logging
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import scenes
from core import Scene
from core.scene.change import Change
from ui.editing.draft import Draft
from ui.job.job import Job
from ui.panels.dialogs import Answers, Dialogs, Question
from ui.panels.notices import Notices
from ui.session.changes import overruled_flags, without_flags
from ui.session.session import Session
from ui.viewport.copies import Note, RecoveryCopy, claim_abandoned
from ui.viewport.inbox import Inbox
from ui.viewport.loading import Loading
from ui.viewport.opening import Opener

log = logging.getLogger(__name__)

OFFER = "Recover unsaved edits?"
PAUSE_SECONDS = 1.0  # Between two writes.
# In seconds. Writing holds Python's global lock, so it waits for a drag or a flight to end.
LONGEST_DELAY = 10.0
RETRY_SECONDS = 20.0  # After a write has failed.


class Recovery:
    """While the scene has unsaved edits, its copy follows them. It is written on another thread."""

    def __init__(
        self,
        folder: Path,
        session: Session,
        draft: Draft,
        opener: Opener,
        notices: Notices,
        dialogs: Dialogs,
    ) -> None:
        self._folder = folder
        self._session = session
        self._draft = draft
        self._opener = opener
        self._notices = notices
        self._dialogs = dialogs
        self.inbox = Inbox[Job]("recovery", notices, dialogs)
        self._copy = RecoveryCopy.new(folder)
        self._copied: tuple[Scene, object] | None = None  # The content and the look that it holds.
        self._overruled: set[str] = set()  # By the edits that were recovered.
        self._writing: Loading[None] | None = None
        self._next_write = 0.0
        self._current_at = time.monotonic()  # When the copy last lacked no edit.
        self._has_failed = False
        self._abandoned = claim_abandoned(folder)
        self._offer(self._abandoned)

    @property
    def busy(self) -> bool:
        return self.inbox.loading or self._writing is not None

    def frame(self, *, is_hurried: bool) -> None:
        if self._writing and self._writing.done:
            self._finish_writing()
        if not self._writing:
            now = time.monotonic()
            can_wait = is_hurried and now - self._current_at < LONGEST_DELAY
            self._follow(may_write=now >= self._next_write and not can_wait)

    def flush(self) -> None:
        """Bring the copy up to date, and wait for that."""
        self._finish_writing()
        self._follow(may_write=True)
        self._finish_writing()

    def close(self, *, given_up: bool) -> None:
        """Unless the user has `given_up` the edits, the copy stays for the next start."""
        if given_up:
            self._finish_writing()
            self._copy.remove()
        else:
            self.flush()
        for copy in (self._copy, *self._abandoned):
            copy.release()

    def _follow(self, *, may_write: bool) -> None:
        if not self._draft.modified:
            if self._copied:
                self._copy.remove()
                self._copy = RecoveryCopy.new(self._folder)
                self._copied = None
                self._overruled = set()
        elif not self._is_current():
            if not may_write:
                return
            self._start_writing()
        self._current_at = time.monotonic()

    def _is_current(self) -> bool:
        if not self._copied or self._has_failed:
            return False
        content, look = self._copied
        return not Change.between(content, self._session.scene).is_edit and look == self._draft.look

    def _start_writing(self) -> None:
        job, file = self._session.job, self._opener.file
        shown = file.shown()
        source = job.source if job.source in scenes.BUILT_IN else str(Path(job.source).absolute())
        overruled = tuple(sorted(self._overruled | overruled_flags(job, shown)))
        note = Note(source, file.stamp, overruled, _studio_floor_name(job, shown))
        self._mark_copied()
        self._writing = Loading(job.source, partial(_write, self._copy, job, shown, note))

    def _mark_copied(self) -> None:
        self._copied = self._session.scene, self._draft.look

    def _finish_writing(self) -> None:
        writing, self._writing = self._writing, None
        if not writing:
            return
        try:
            writing.result()
        except Exception as error:  # The edits themselves must outlive any failure to copy them.
            if not self._has_failed:
                log.warning("The unsaved edits have no recovery copy: %s", error)
            self._has_failed = True
        else:
            self._has_failed = False
        self._next_write = time.monotonic() + (RETRY_SECONDS if self._has_failed else PAUSE_SECONDS)

    def _offer(self, copies: list[RecoveryCopy]) -> None:
        """One after the other, until one is taken. Only a click discards."""
        if not copies:
            return
        copy, *others = copies
        note = copy.read_note()

        def discard() -> None:
            copy.remove()
            self._offer(others)

        def postpone() -> None:
            copy.release()
            self._offer(others)

        def recover() -> None:
            for other in others:
                other.release()
            load = partial(_load, self._session.job, copy, note)
            self.inbox.expect(note.source, load, partial(self._take, copy, note))

        when = time.strftime("%Y-%m-%d at %H:%M", time.localtime(copy.written_at))
        text = f"{note.source} had unsaved edits when Wavelight stopped. They were copied on {when}."
        answers: Answers = {"Recover": recover, "Discard them": discard, "Ask next time": postpone}
        self._dialogs.show(Question(OFFER, text, answers))

    def _take(self, copy: RecoveryCopy, note: Note, job: Job) -> None:
        self._opener.unless_unsaved(partial(self._switch, copy, note, job))

    def _switch(self, copy: RecoveryCopy, note: Note, job: Job) -> None:
        """The copy becomes this window's own, so the edits are never without one."""
        if self._opener.recover(job, note.source, note.stamp):
            self._finish_writing()
            self._copy.remove()
            self._copy = copy
            self._overruled = set(note.overruled)
            self._mark_copied()
            self._notices.add(f"Recovered {self._opener.file.name}. It is not saved yet.", topic="scene")


def _studio_floor_name(job: Job, shown: Scene) -> str | None:
    if job.floor is None or job.floor not in job.stated.document.nodes:
        return None
    floor = shown.document.nodes.get(job.floor)
    return floor.name if floor else None


def _write(copy: RecoveryCopy, job: Job, shown: Scene, note: Note) -> None:
    copy.write(without_flags(job, shown), note)


def _load(job: Job, copy: RecoveryCopy, note: Note) -> Job:
    """The copy, under the flags of this run that leave its edits alone. The scene does not depend on it."""
    job = replace(job, source=note.source).moved_to(str(copy.path), note.overruled)
    job = job.with_scene(job.source)
    files = tuple(file for file in job.scene.files if file != copy.path)
    own_nodes = (node for node in job.stated.document.nodes.values() if not (node.original or node.model))
    floor = next((node.id for node in own_nodes if node.name == note.floor), job.floor)
    return replace(job, scene=replace(job.scene, name=Path(note.source).stem, files=files), floor=floor)
