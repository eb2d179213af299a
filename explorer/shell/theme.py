"""Define the light and the dark look of the widgets, from the same palettes as the views."""

from dataclasses import asdict
from pathlib import Path
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from groundtree import assets
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.palette import DARK, LIGHT, Palette

ICONS = Path(assets.__file__).parent / "icons"
THEMES = ("system", "light", "dark")
_LARGE_TYPE = 18
_VEIL_ALPHA = 150  # of 255, over a dimmed result
_SHEET = Template(Path(__file__).with_suffix(".qss").read_text(encoding="utf-8"))


def colors() -> Palette:
    return DARK if QApplication.palette().window().color().name() == DARK.window else LIGHT


def magnification() -> float:
    return QApplication.font().pixelSize() / fonts.BODY.size


def magnified(style: fonts.Style) -> fonts.Style:
    return style._replace(size=round(style.size * magnification()))


def apply(theme: str, *, large: bool = False) -> None:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    chosen = DARK if theme == "dark" or (theme == "system" and system_is_dark) else LIGHT
    palette, role = QPalette(QColor(chosen.paper), QColor(chosen.window)), QPalette.ColorRole
    for color, roles in {
        chosen.ink: (role.WindowText, role.Text, role.ButtonText, role.HighlightedText),
        chosen.paper: (role.Base,),
        chosen.faint: (role.PlaceholderText,),
        chosen.wash: (role.Highlight,),
        chosen.accent: (role.Link, role.Accent),
    }.items():
        for each in roles:
            palette.setColor(each, QColor(color))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(chosen.faint))
    # Each change restyles every widget, which is quick only while there is no style sheet.
    if application.styleSheet():
        application.setStyleSheet("")
    else:
        application.setStyle("Fusion")
    size = _LARGE_TYPE if large else fonts.BODY.size
    application.setFont(fonts.font(fonts.Style(size)))
    application.setPalette(palette)
    sizes = {"small": size - 2, "larger": size + 1}
    veil = f"#{_VEIL_ALPHA:02x}{chosen.paper[1:]}"
    sheet = _SHEET.substitute(asdict(chosen) | sizes, icons=ICONS.as_posix(), veil=veil)
    application.setStyleSheet(sheet)
