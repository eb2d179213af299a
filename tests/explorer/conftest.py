import pytest
from PySide6.QtCore import QSettings

from groundtree.explorer.shell import lab_page, train_page
from groundtree.explorer.shell.window import Window


@pytest.fixture(scope="module")
def shared_window(qapp, tmp_path_factory):
    """One for a whole module, as its engine takes seconds to load."""
    home = tmp_path_factory.mktemp("home")
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(home))
    with pytest.MonkeyPatch.context() as patch:
        for module in (lab_page, train_page):
            patch.setattr(module, "runs_folder", lambda: home / "runs")
        window = Window()
        window.resize(1280, 720)
        window.show()
        yield window
        window.close()


@pytest.fixture
def settle(qtbot):
    def wait(inspection):
        qtbot.waitUntil(lambda: not inspection.is_busy, timeout=60_000)
        qtbot.wait(10)  # for the paint that places what can be clicked

    return wait
