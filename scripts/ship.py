"""Make a finished run the shipped model: `python scripts/ship.py RUN [SNAPSHOT ...]`.

The card beside the weights gives the command that trains each model; bring it up to date by hand.
"""

import shutil
import sys
from dataclasses import replace
from pathlib import Path

from groundtree.engine import catalog

if __name__ == "__main__":
    spec, run = catalog.find(Path(sys.argv[1]))
    spec.shipped.path.mkdir(parents=True, exist_ok=True)
    for path in run.path.glob("[!.]*"):
        if path.is_file() and path != run.checkpoint:
            shutil.copyfile(path, spec.shipped.path / path.name)
    record = run.record()  # its data may be named by paths on this machine
    data = [
        replace(each, name=Path(each.name).name) if Path(each.name).is_absolute() else each
        for each in record.data
    ]
    spec.shipped.write("run.json", replace(record, data=data))
    for step in map(int, sys.argv[2:]):
        spec.shipped.weights(step).parent.mkdir(exist_ok=True)
        shutil.copyfile(run.weights(step), spec.shipped.weights(step))
    print(spec.shipped.path)
