"""Define keyboard shortcuts as each platform has them.

On macOS, what Qt calls Ctrl is the Command key.
"""

import re
import sys

from PySide6.QtGui import QKeySequence

# Command+M minimises a window on macOS.
CHOOSE_MODEL = "Ctrl+Shift+M" if sys.platform == "darwin" else "Ctrl+M"

# Keys that widgets read for themselves, so that no action knows them.
_ARROWS = "Left", "Right", "Up", "Down"
IN_PANEL = {
    (".", ","): "Move the mark on or back, in reading order",
    tuple(f"Ctrl+{arrow}" for arrow in _ARROWS): "Move the mark that way",
    tuple(f"Ctrl+Shift+{arrow}" for arrow in _ARROWS): "Drag what is marked",
    ("Enter",): "Click what is marked, or drop it",
    ("Esc",): "Hide the mark",
    ("+", "-", "0"): "Zoom in, zoom out, or fit",
    ("Up", "Down", "Shift+Left", "Shift+Right"): "Scroll",
}
ELSEWHERE = {("S",): "Sort the rows of Corpus by the current column", ("Esc",): "Stop presenting"}


def _native(shortcut: str | QKeySequence) -> str:
    return QKeySequence(shortcut).toString(QKeySequence.SequenceFormat.NativeText)


def shown(shortcut: str | QKeySequence) -> str:
    """Return a shortcut as the platform writes it, with arrows for the arrow keys."""
    arrows = dict(zip(_ARROWS, "←→↑↓", strict=True))
    return re.sub(rf"\b({'|'.join(arrows)})\b", lambda match: arrows[match[0]], _native(shortcut))


def with_native_keys(hint: str) -> str:
    """Return the hint with each shortcut, such as Ctrl+E, written as the platform writes it."""
    hint = re.sub(r"\bCtrl(\+Shift)?\+[A-Z0-9]\b", lambda match: _native(match[0]), hint)
    # Qt has no text for a modifier alone, as in "Ctrl+wheel".
    return re.sub(r"\bCtrl\b", _native("Ctrl+A").rstrip("+A"), hint)
