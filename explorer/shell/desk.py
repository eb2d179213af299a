"""The user's bookmarks and figure, the file that they are saved in, and recovery after a crash."""

import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from groundtree.engine import workspace
from groundtree.engine.errors import InputError, describe
from groundtree.engine.files import home_folder
from groundtree.engine.workspace import Bookmark, Composition, Workspace

_RECOVERY_MS = 3000


class Desk(QObject):
    changed = Signal()
    said = Signal(str)

    def __init__(self, on_show: Callable[[], Workspace]) -> None:
        super().__init__()
        self._on_show = on_show
        self.kept = self._saved = Workspace()  # of it, only the title, bookmarks and figure count
        self.path: Path | None = None
        self._lock: QLockFile | None = None
        self._spare, self._spared = Path(), Workspace()
        self._timer = QTimer(self, interval=_RECOVERY_MS)
        self._timer.timeout.connect(self._keep_spare)

    @property
    def workspace(self) -> Workspace:
        shown = self._on_show()
        return replace(self.kept, scenes=shown.scenes, mode=shown.mode, bookmark=shown.bookmark)

    @property
    def has_unsaved_work(self) -> bool:
        work = self.kept.bookmarks, self.kept.figure
        return work != (self._saved.bookmarks, self._saved.figure) and bool(
            work[0] or work[1].panels
        )

    def set_bookmarks(self, bookmarks: tuple[Bookmark, ...]) -> None:
        self.kept = replace(self.kept, bookmarks=bookmarks)
        self.changed.emit()

    def set_figure(self, figure: Composition) -> None:
        self.kept = replace(self.kept, figure=figure)
        self.changed.emit()

    def take(self, opened: Workspace, path: Path | None) -> None:
        self.kept, self.path = replace(opened, is_unsaved=False), path
        self._saved = Workspace() if opened.is_unsaved else opened
        self.changed.emit()

    def save(self, path: Path) -> None:
        workspace.save(current := self.workspace, path)
        self.take(current, path)

    def guard(self) -> Workspace | None:
        """From now on keep a spare copy. Return the newest that an earlier window left behind."""
        (folder := home_folder() / "recovery").mkdir(parents=True, exist_ok=True)
        left = sorted(folder.glob(f"*{workspace.SUFFIX}"), key=lambda path: -path.stat().st_mtime)
        self._timer.start()
        for self._spare in (*left, folder / f"{uuid.uuid4()}{workspace.SUFFIX}"):
            self._lock = QLockFile(f"{self._spare}.lock")
            self._lock.setStaleLockTime(0)  # stale only if its process is gone
            if not self._lock.tryLock(0):
                continue
            try:
                return workspace.read(self._spare) if self._spare.exists() else None
            except InputError as error:
                self._spare.rename(self._spare.with_suffix(".damaged"))
                self.said.emit(f"Not restored: {error}")
        return None

    def _keep_spare(self) -> None:
        current = replace(self.workspace, is_unsaved=self.has_unsaved_work)
        if current != self._spared:
            try:
                workspace.save(current, self._spare)
                self._spared = current
            except (InputError, OSError) as error:
                self.said.emit(f"No copy is being kept against a crash: {describe(error)}")

    def close(self) -> None:
        """Bookmarks and a figure that were never saved come back at the next launch."""
        self._timer.stop()
        if self._lock:
            if self.has_unsaved_work:
                self._keep_spare()
            else:
                with suppress(OSError):
                    self._spare.unlink()
            self._lock.unlock()
