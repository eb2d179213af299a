"""Build the wheel, install it into an empty folder, and use every model from there.

An editable install hides missing data files; this does not.
"""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from environment import PYTHON, ROOT, UV, prepare

DRAW_WITH_EACH = """
from groundtree import engine
from groundtree.engine.workspaces.workspace import TOURS
from groundtree.explorer.cli import run

assert any(TOURS.iterdir())
for model in (model for model in engine.models() if model["trained"]):
    assert run(["figure", model["id"], model["example"], "-o", "a.svg"]) == 0
    print(model["id"])
"""
LIST_MANUAL = """
from groundtree.explorer.shell import manual

for path in manual.FOLDER.rglob("*"):
    print(path.relative_to(manual.FOLDER).as_posix())
assert "<table" in manual.html_of(manual.FIRST_PAGE)
"""


def main() -> None:
    prepare()
    with tempfile.TemporaryDirectory() as folder:
        source, site = Path(folder) / "source", Path(folder) / "site"
        shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info"))
        install = [UV, "pip", "install", "--quiet", "--python", PYTHON, "--no-deps"]
        subprocess.run([*install, "--target", site, source], check=True)

        def python(*arguments: str) -> str:
            variables = os.environ | {"PYTHONPATH": str(site)}
            return subprocess.check_output(
                [PYTHON, *arguments], cwd=folder, env=variables, text=True
            )

        where = python("-c", "import groundtree.explorer.shell.window as w; print(w.__file__)")
        assert where.startswith(str(site)), f"the checkout was imported, not the wheel: {where}"
        shipped = sorted(path.parent.name for path in ROOT.glob("assets/models/*/run.json"))
        assert sorted(python("-c", DRAW_WITH_EACH).split()) == shipped, "the wheel lacks a model"
        assert "gum" in python("-m", "groundtree.explorer", "data")
        docs, installed = ROOT / "docs", python("-c", LIST_MANUAL).splitlines()
        for path in (*docs.glob("*.md"), *docs.rglob("*.png"), *docs.rglob("*.svg")):
            assert path.relative_to(docs).as_posix() in installed, f"the wheel lacks {path}"
    print("The wheel works.")


if __name__ == "__main__":
    main()
