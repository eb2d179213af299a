"""Remake the manual's figures from the commands beside them: `python scripts/pictures.py`."""

import re
import shlex
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from groundtree.explorer import cli

DOCS = Path(__file__).resolve().parents[1] / "docs"


def write_inputs(folder: Path) -> None:
    """Write the gallery's data, and each block of TOML that begins with its file's name."""
    shutil.copytree(DOCS / "gallery", folder, dirs_exist_ok=True)
    for page in DOCS.glob("*.md"):
        for text, name in re.findall(r"```toml\n(# (\S+)\n.*?)```", page.read_text("utf-8"), re.S):
            (folder / name).write_text(text, "utf-8")


def main() -> None:
    pages = "\n".join(page.read_text("utf-8") for page in sorted(DOCS.glob("*.md")))
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_inputs(Path(folder))
        for command, name in re.findall(r"^groundtree (figure .* -o (\S+\.png))$", pages, re.M):
            if f"(figures/{name})" in pages:
                if status := cli.run(shlex.split(command)):
                    sys.exit(status)
                shutil.copyfile(name, DOCS / "figures" / name)


if __name__ == "__main__":
    main()
