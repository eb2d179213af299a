"""Time Groundtree: `python scripts/bench.py [NAME ...] [--models ...] [--json]`.

Run it on an otherwise idle machine with Linux or macOS.
Each module in `benchmarks` has a `measure()` that yields (what, value, unit).
"""

import argparse
import importlib.util
import json
import os
import pkgutil
import subprocess
import sys
from pathlib import Path

from environment import PYTHON, prepare


def main() -> None:
    if not importlib.util.find_spec("groundtree"):
        prepare("requirements.txt")
        sys.exit(subprocess.call([PYTHON, *sys.argv]))
    modules = pkgutil.iter_modules([str(Path(__file__).parent / "benchmarks")])
    names = [module.name for module in modules if not module.name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(names))
    parser.add_argument("--json", action="store_true")
    parser.add_argument(
        "--models", default="*", help="for api, app and commands: such as 'rnng*,lda'"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(names):
        parser.error(f"no benchmark is called {unknown.pop()}; there are {', '.join(names)}")
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # as the peers were timed
    os.environ["GROUNDTREE_BENCH_MODELS"] = arguments.models
    results = []
    for name in arguments.names or names:
        for what, value, unit in importlib.import_module(f"benchmarks.{name}").measure():
            results.append({"benchmark": name, "what": what, "value": value, "unit": unit})
            line = f"{name:10} {what:62} {value:10,.2f} {unit}"
            print(line, file=sys.stderr if arguments.json else sys.stdout, flush=True)
    if arguments.json:
        print(json.dumps(results, indent=1))


if __name__ == "__main__":
    main()
