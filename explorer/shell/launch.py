"""Open the app."""

import gc
import importlib
import signal
import sys
import threading
from contextlib import suppress

from groundtree.engine.corpora import toy_english
from groundtree.engine.corpora.datasets import locate
from groundtree.engine.errors import MissingData
from groundtree.engine.hub import HUB
from groundtree.explorer.drawing.application import windowed_application
from groundtree.explorer.shell.menus import Menus
from groundtree.explorer.shell.window import Window


def _prepare() -> None:
    """Import what plots need while the engine loads, and freeze the garbage collector's heap."""
    importlib.import_module("pyqtgraph")
    gc.freeze()


def open_window() -> Window:
    Menus(window := Window())
    window.show()
    sys.setswitchinterval(0.001)  # threads that read from workers must not hold up a frame
    threading.Timer(0.2, _prepare).start()
    return window


def launch(name: str = "") -> int:
    if name and name != toy_english.NAME and not name.startswith(HUB):
        with suppress(MissingData):  # the window offers to download it
            locate(name)  # a mistyped command or path is better told in the terminal
    application = windowed_application()
    signal.signal(signal.SIGINT, lambda *_: window.close())
    window = open_window()
    window.recover()
    if name:
        window.open(name)
    return application.exec()
