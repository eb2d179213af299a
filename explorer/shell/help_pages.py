"""Write the pages of help that come from the app itself: its keys, and what to cite."""

from collections.abc import Iterable, Iterator
from html import escape
from importlib import metadata

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from groundtree.engine import catalog
from groundtree.engine.results import Choices
from groundtree.explorer.shell import keys, timeline

GROUNDTREE = "groundtree"


def _key_table(title: str, rows: Iterable[tuple[Iterable[str | QKeySequence], str]]) -> str:
    cells = "".join(
        f'<tr><td width="38%"><b>{"&nbsp;&nbsp; ".join(map(escape, map(keys.shown, own)))}</b></td>'
        f"<td>{escape(does)}</td></tr>"
        for own, does in rows
    )
    return f'<h2>{escape(title)}</h2><table width="100%">{cells}</table>' if cells else ""


def _shortcuts(menu: QMenu) -> Iterator[tuple[list[QKeySequence], str]]:
    for action in menu.actions():
        if not action.shortcut().isEmpty():
            yield [action.shortcut()], action.iconText().rstrip("…")
    for inner in menu.findChildren(QMenu):
        yield from _shortcuts(inner)


def keys_page(bar: QMenuBar, choices: Choices | None) -> str:
    """List the keys of the menus and the timeline, and those of the present model's moves."""
    moves = zip(choices.keys, choices.moves, strict=False) if choices else ()
    menus = (menu for menu in bar.findChildren(QMenu) if menu.parent() is bar)
    tables = (
        _key_table("Timeline", (([key], own.does) for key, own in timeline.KEYS.items())),
        _key_table("Moves of this model", (([key], move) for key, move in moves)),
        *(_key_table(menu.menuAction().iconText(), _shortcuts(menu)) for menu in menus),
        _key_table("In the panel in focus", keys.IN_PANEL.items()),
        _key_table("Elsewhere", keys.ELSEWHERE.items()),
    )
    return f"<h1>Keys</h1><p>Tab and Shift+Tab go through every control.</p>{''.join(tables)}"


def citation(name: str) -> str:
    """Return the citation of a model, or of Groundtree."""
    if name != GROUNDTREE:
        return catalog.specs()[name].citation
    package = metadata.metadata(GROUNDTREE)
    return f"Groundtree, version {package['Version']}. {package['Summary']}."


def _citation_row(name: str, title: str) -> str:
    return (
        f'<tr><td width="30%"><b>{escape(title)}</b><br><span class="soft">{escape(name)}</span>'
        f"</td><td>{escape(citation(name))}</td>"
        f'<td width="9%" align="right"><a href="copy:{escape(name)}">Copy</a></td></tr>'
    )


def citations_page(in_use: catalog.ModelSpec) -> str:
    """List the citation of the model in use, of Groundtree, and then of every model."""

    def table(title: str, rows: Iterable[str]) -> str:
        return f'<h2>{escape(title)}</h2><table width="100%">{"".join(rows)}</table>'

    def rows(specs: Iterable[catalog.ModelSpec]) -> Iterator[str]:
        return (_citation_row(spec.id, spec.title or spec.id) for spec in specs)

    return "".join(
        (
            "<h1>How to cite</h1><p>Cite the work that a model follows, and Groundtree for its "
            "implementation. Each model’s card "
            "names its data. These are short references: take the full entry from the paper.</p>",
            table("In use", [*rows([in_use]), _citation_row(GROUNDTREE, "Groundtree")]),
            *(table(lab.title, rows(lab.models)) for lab in catalog.labs()),
        )
    )
