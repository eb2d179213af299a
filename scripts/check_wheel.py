"""Build the wheel, install it into an empty folder, and use every model from there.

An editable install hides missing data files; this does not.
"""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from environment import PYTHON, ROOT, prepare


def main() -> None:
    prepare("requirements.txt")
    with tempfile.TemporaryDirectory() as folder:
        source, site = Path(folder) / "source", Path(folder) / "site"
        shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info"))
        pip = [PYTHON, "-m", "pip", "install", "-q", "--no-deps", "--target", site, source]
        subprocess.run(pip, check=True)

        def python(*arguments: str) -> str:
            variables = os.environ | {"PYTHONPATH": str(site)}
            return subprocess.check_output(
                [PYTHON, *arguments], cwd=folder, env=variables, text=True
            )

        where = python("-c", "import groundtree.explorer.shell.window as w; print(w.__file__)")
        assert where.startswith(str(site)), f"the checkout was imported, not the wheel: {where}"
        for model in json.loads(python("-m", "groundtree.explorer", "models", "--json")):
            if not (ROOT / "assets" / "models" / model["id"] / "run.json").exists():
                continue  # it is for the user to train
            assert model["trained"], f"the wheel has no weights for {model['id']}"
            python(
                "-m", "groundtree.explorer", "figure", model["id"], model["example"], "-o", "a.svg"
            )
    print("The wheel works.")


if __name__ == "__main__":
    main()
