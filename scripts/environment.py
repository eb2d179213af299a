"""Setting up a checkout: a virtual environment with the tested versions, and Qt's libraries.

It needs only the standard library, and says everything on standard error.
"""

from __future__ import annotations  # so that an old Python gets as far as being told so

import ctypes
import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / ".venv"
PYTHON = FOLDER / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

# Each library that Qt loads on Linux, with its package on Debian and Ubuntu.
_QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def _succeeds(*command: str | Path) -> bool:
    quiet = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, env=quiet)
    return done.returncode == 0


def _missing_libraries() -> list[str]:
    missing = []
    for library in _QT_LIBRARIES if sys.platform == "linux" else ():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing.append(library)
    return missing


def _install_qt_libraries() -> None:
    if not (missing := _missing_libraries()):
        return
    if shutil.which("apt-get"):
        install = ["apt-get", "install", "-y", *(_QT_LIBRARIES[name] for name in missing)]
        rights = [] if os.geteuid() == 0 else ["sudo", "-n"]
        if not rights or (shutil.which("sudo") and _succeeds(*rights, "true")):
            _succeeds(*rights, "apt-get", "update", "-qq")
            if _succeeds(*rights, *install):
                return
        advice = "sudo " + " ".join(install)
    elif shutil.which("dnf"):
        advice = "sudo dnf install " + " ".join(f"'{name}()(64bit)'" for name in missing)
    else:
        advice = "install the packages that provide " + ", ".join(missing)
    _say(f"The window and figures need Qt's system libraries:\n    {advice}")


def _install(requirements: Path) -> None:
    """Again only when the pins, the project's metadata or the checkout's place have changed."""
    wanted = requirements.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    stamp, digest = FOLDER / f"{requirements.stem}.installed", hashlib.sha256(wanted).hexdigest()
    if stamp.exists() and stamp.read_text() == digest:
        return
    _say(f"Installing {requirements.name} into {FOLDER}; this is done once.")
    pip = PYTHON, "-m", "pip", "install", "--disable-pip-version-check"
    if not (_succeeds(*pip, "-r", requirements) and _succeeds(*pip, "--no-deps", "-e", ROOT)):
        sys.exit("The installation failed; pip's reason is above.")
    stamp.write_text(digest)


def prepare(*requirements: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Groundtree needs Python 3.11 or later.")
    if not any(PYTHON.parent.glob("pip*")):
        venv.create(FOLDER, with_pip=True, symlinks=os.name != "nt")
    for name in requirements:
        _install(ROOT / "scripts" / name)
    _install_qt_libraries()
