"""Two models' breakdowns of their scores, in one table or plot wherever they fit into one."""

from dataclasses import replace

from groundtree.engine.results import Column, Result, Table
from groundtree.engine.results.composite import SideBySide
from groundtree.engine.results.curves import Plot


def titled(column: Column, model: str) -> Column:
    is_titled = column.name.startswith(f"{model} ")
    return column if is_titled else replace(column, name=f"{model}: {column.name}")


def _one_table(own: Table, other: Table, names: tuple[str, str]) -> Table | None:
    """Double the columns that differ, if the rows are about the same things."""
    shapes = [(t.columns, t.caption, [row[0] for row in t.rows]) for t in (own, other)]
    if shapes[0] != shapes[1] or not own.rows:
        return None
    columns, cells = list[Column](), []
    for at, column in enumerate(own.columns):
        ours, theirs = ([row[at] for row in table.rows] for table in (own, other))
        is_shared = ours == theirs and column.kind != "rate"
        columns += [column] if is_shared else [titled(column, name) for name in names]
        cells += [ours] if is_shared else [ours, theirs]
    return Table(tuple(columns), tuple(zip(*cells, strict=True)), own.caption)


def _one_plot(own: Plot, other: Plot) -> Plot | None:
    """Put the series on one pair of axes, if their names tell them apart."""
    if replace(own, series=()) != replace(other, series=()):
        return None
    if {series.name for series in own.series} & {series.name for series in other.series}:
        return None
    return replace(own, series=(*own.series, *other.series))


def joined(parts: dict[str, Result], names: tuple[str, str]) -> Result:
    """`parts` holds the result of either model or of both, by their names."""
    merged: Result | None = None
    match list(parts.values()):
        case [Table() as own, Table() as other]:
            merged = _one_table(own, other, names)
        case [Plot() as own_plot, Plot() as other_plot]:
            merged = _one_plot(own_plot, other_plot)
    return merged or SideBySide(parts, rival=names[1])
