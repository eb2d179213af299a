"""Ask where to save a file."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget


def ask_where(
    parent: QWidget, name: str, suffixes: Sequence[str], use: Callable[[Path], object]
) -> None:
    """Ask for a path. A missing suffix is added first, so the right file is confirmed."""
    dialog = QFileDialog(parent, "Save")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters([f"{suffix[1:].upper()} (*{suffix})" for suffix in suffixes])
    dialog.setDefaultSuffix(suffixes[0])
    dialog.selectFile(name + suffixes[0])
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(chosen.split()[0].lower()))
    dialog.fileSelected.connect(lambda path: use(Path(path)))
    dialog.open()
