"""Hold and save the user's bookmarks and figure, and recover them after a crash."""

import uuid
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from groundtree.engine.corpora.text import format_suffix
from groundtree.engine.errors import InputError, describe
from groundtree.engine.files import home_folder
from groundtree.engine.results import Result
from groundtree.engine.results.style import FigureStyle, PanelStyle
from groundtree.engine.workspaces import workspace
from groundtree.engine.workspaces.merging import merged
from groundtree.engine.workspaces.workspace import Bookmark, Composition, Panel, Workspace
from groundtree.explorer.shell.background import run_in_background

_RECOVERY_MS, _LOCK_MS = 3000, 10_000


def _merged_with_file(base: Workspace, mine: Workspace, path: Path) -> Workspace:
    try:
        return merged(base, mine, workspace.read(path))
    except InputError as error:
        raise InputError(
            f"Not saved, as {path.name} was changed elsewhere: {error}. Save under another name."
        ) from None


def _shown(
    mine: Workspace, main: tuple[Panel, Result] | None, earlier: Panel | None
) -> Panel | None:
    """Return the panel that stands in for a composed figure."""
    if mine.figure.panels or not mine.scenes:
        return None
    if not main:  # the model is absent, or still loading
        return earlier if earlier and earlier.query == mine.scenes[0].query else None
    with suppress(InputError):  # a result that cannot be kept must not prevent saving the rest
        Composition((panel := main[0].keeping(main[1]),)).check_size()
        return panel
    return None


def _write(mine: Workspace, path: Path, base: Workspace | None) -> Workspace:
    """Return what was saved. `base` is the file as this window last read or wrote it."""
    if path.is_file() and format_suffix(path) != workspace.SUFFIX:
        raise InputError(f"{path} is not a workspace; choose a name ending in {workspace.SUFFIX}")
    lock = QLockFile(str(path.with_name(f".{path.name}.lock")))
    # Any other failure to lock, such as a missing folder, is reported by the write itself.
    if not lock.tryLock(_LOCK_MS) and lock.error() == QLockFile.LockError.LockFailedError:
        raise InputError(f"another window is saving {path}; try again")
    try:
        both = _merged_with_file(base, mine, path) if base and path.exists() else mine
        workspace.save(both, path)
    finally:
        lock.unlock()
    return both


class WorkspaceDocument(QObject):
    changed = Signal()
    opened = Signal()  # another workspace, just before `changed`
    said = Signal(str)

    def __init__(self, on_show: Callable[[], Workspace]) -> None:
        super().__init__()
        self._on_show = on_show
        self.kept = self._saved = Workspace()  # of it, the scenes and the mode do not count
        self.path: Path | None = None
        self._lock: QLockFile | None = None
        self._recovery_path, self._last_autosaved = Path(), Workspace()
        self._thread = ThreadPoolExecutor(1)  # one, so that writes keep their order
        self._autosaving: Future[None] | None = None
        self._is_saving = False
        self._timer = QTimer(self, interval=_RECOVERY_MS)
        self._timer.timeout.connect(self._autosave)

    @property
    def workspace(self) -> Workspace:
        shown = self._on_show()
        return replace(
            self.kept, scenes=shown.scenes, mode=shown.mode, bookmark=shown.bookmark, shown=None
        )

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

    def restyle(self, style: FigureStyle, panels: Iterable[tuple[Panel, PanelStyle]]) -> None:
        for panel, own in panels:
            self.kept = self.kept.restyling(panel, own)
        self.set_figure(replace(self.kept.figure, style=style))

    def keeping(self, panel: Panel, result: Result) -> Panel:
        """Return the panel with its result, and with the edits made when it was exported."""
        styled = replace(panel, style=self.kept.style_of(panel))
        return self.compute(lambda: styled.keeping(result))

    def compute[Value](self, work: Callable[[], Value]) -> Value:
        return run_in_background(self._thread, work)

    def take(self, opened: Workspace, path: Path | None) -> None:
        self.kept, self.path = replace(opened, format=workspace.FORMAT, is_unsaved=False), path
        self._saved = Workspace() if opened.is_unsaved else opened
        self.opened.emit()
        self.changed.emit()

    def save(self, path: Path, main: tuple[Panel, Result] | None = None) -> None:
        """Save, with the `main` panel on show, and take in what others have saved there since."""
        if self._is_saving:
            raise InputError("the last save has not ended yet; try again")
        before, mine, target = self._saved, self.workspace, path.resolve()
        base = before if self.path and self.path.resolve() == target else None
        earlier = self.kept.shown

        def write() -> Workspace:
            return _write(replace(mine, shown=_shown(mine, main, earlier)), target, base)

        self._is_saving = True
        try:
            saved = self.compute(write)
        finally:
            self._is_saving = False
        if self._saved is before:  # or else another workspace was opened in the meantime
            edited = merged(mine, self.kept, saved)
            self.kept, self._saved, self.path = replace(edited, shown=saved.shown), saved, path
            self.changed.emit()
        is_merged = (saved.bookmarks, saved.figure) != (mine.bookmarks, mine.figure)
        self.said.emit(
            f"Saved {path}, merged with changes made elsewhere" if is_merged else f"Saved {path}"
        )

    def start_autosave(self) -> Workspace | None:
        """Start keeping a recovery copy, and return the newest that an earlier window left."""
        (folder := home_folder() / "recovery").mkdir(parents=True, exist_ok=True)
        left = sorted(folder.glob(f"*{workspace.SUFFIX}"), key=lambda path: -path.stat().st_mtime)
        self._timer.start()
        for self._recovery_path in (*left, folder / f"{uuid.uuid4()}{workspace.SUFFIX}"):
            self._lock = QLockFile(f"{self._recovery_path}.lock")
            self._lock.setStaleLockTime(0)  # stale only if its process is gone
            if not self._lock.tryLock(0):
                continue
            try:
                return workspace.read(self._recovery_path) if self._recovery_path.exists() else None
            except InputError as error:
                self._recovery_path.rename(self._recovery_path.with_suffix(".damaged"))
                self.said.emit(f"Not restored: {error}")
        return None

    def _autosave(self) -> None:
        current = replace(self.workspace, is_unsaved=self.has_unsaved_work)
        if not self._autosaving or self._autosaving.done():
            self._autosaving = self._thread.submit(self._write_recovery, current)

    def _write_recovery(self, current: Workspace) -> None:
        if current != self._last_autosaved:
            try:
                workspace.save(current, self._recovery_path)
                self._last_autosaved = current
            except (InputError, OSError) as error:
                self.said.emit(f"No copy is being kept against a crash: {describe(error)}")

    def close(self) -> None:
        """Stop autosaving. Unsaved bookmarks and an unsaved figure return at the next launch."""
        self._timer.stop()
        self._thread.submit(lambda: None).result()  # any write that is under way ends first
        if self._lock:
            if self.has_unsaved_work:
                self._write_recovery(replace(self.workspace, is_unsaved=True))
            else:
                with suppress(OSError):
                    self._recovery_path.unlink()
            self._lock.unlock()
