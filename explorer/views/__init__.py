"""One view for each type of result. A module here is found by itself: it needs no registering."""

import importlib
import pkgutil
from functools import cache
from typing import Any, get_args

from groundtree.engine.results import Result
from groundtree.explorer.views.base import View

__all__ = ["View", "view_of"]


@cache
def _views() -> dict[type, type[View[Any]]]:
    for module in pkgutil.iter_modules(__path__, f"{__name__}."):
        importlib.import_module(module.name)
    # `class TreeView(View[ParseTree])` says all that is needed.
    kinds: list[type[View[Any]]] = View.__subclasses__()
    for kind in kinds:
        kinds += kind.__subclasses__()
    return {get_args(vars(kind)["__orig_bases__"][0])[0]: kind for kind in kinds}


def view_of(result: Result) -> View[Any]:
    return next(_views()[kind] for kind in type(result).__mro__ if kind in _views())(result)
