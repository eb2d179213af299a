"""A three-way merge of two workspaces that were changed from one original."""

from dataclasses import replace

from groundtree.engine.errors import InputError
from groundtree.engine.workspaces.workspace import MAX_PANELS, Composition, Workspace


def _value[Value](base: Value, mine: Value, theirs: Value) -> Value:
    return theirs if mine == base else mine


def _items[Item](
    base: tuple[Item, ...], mine: tuple[Item, ...], theirs: tuple[Item, ...]
) -> tuple[Item, ...]:
    """Apply both sides' additions and removals. An item that both edited is kept in both forms."""
    if base in (mine, theirs):
        return _value(base, mine, theirs)
    merged = [item for item in mine if item in theirs or item not in base]
    for at, item in enumerate(theirs):
        if item not in base and item not in mine:
            following = (merged.index(own) for own in theirs[at + 1 :] if own in merged)
            merged.insert(next(following, len(merged)), item)
    return tuple(merged)


def merged(base: Workspace, mine: Workspace, theirs: Workspace) -> Workspace:
    """Merge two edits of a workspace. Where both changed one setting or one scene, mine wins."""
    old, own, other = base.figure, mine.figure, theirs.figure
    if len(panels := _items(old.panels, own.panels, other.panels)) > MAX_PANELS:
        raise InputError(f"together, the two figures have more than {MAX_PANELS} panels")
    width = _value(old.width, own.width, other.width)
    least_text = _value(old.least_text, own.least_text, other.least_text)
    visited = {scene.lab for scene in mine.scenes}
    return replace(
        mine,
        title=_value(base.title, mine.title, theirs.title),
        scenes=(*mine.scenes, *(scene for scene in theirs.scenes if scene.lab not in visited)),
        bookmarks=_items(base.bookmarks, mine.bookmarks, theirs.bookmarks),
        figure=Composition(panels, width, least_text, _value(old.style, own.style, other.style)),
        restyled=_items(base.restyled, mine.restyled, theirs.restyled),
    )
