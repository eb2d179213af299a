"""Write a booktabs table whose text wraps to the line and whose rows can go on to the next page."""

import math
from collections.abc import Mapping
from itertools import batched

from groundtree.engine.results.base import Table, tex

_TIGHT = r"\footnotesize\setlength{\tabcolsep}{3pt}\setlength{\parskip}{0pt}"
_EM_A_LETTER, _WIDEST_FIXED = 0.6, 12.0
_LETTERS_TO_WRAP, _LINES_A_PAGE, _LINES_A_PIECE = 26, 60, 20  # in a narrow column of a paper


def long_tabular(table: Table, shares: Mapping[str, float]) -> str:
    """The columns named in `shares` wrap, and divide the room that the others leave.

    A tall table is written as several that join without a seam, as `longtable` fails in a paper of
    two columns.
    """
    shown, columns = table.shown(), table.columns
    own = [shares.get(column.name, 0) for column in columns]
    letters = [max(map(len, cells)) for cells in zip(*shown, strict=True)]
    fixed = [
        0 if share else min(_EM_A_LETTER * count, _WIDEST_FIXED)
        for share, count in zip(own, letters, strict=True)
    ]
    rest = rf"\dimexpr\linewidth-{sum(fixed):.1f}em-{2 * len(columns) - 2}\tabcolsep\relax"
    widths = (f"{s:g}{rest}" if s else f"{em:.1f}em" for s, em in zip(own, fixed, strict=True))
    begin = r"\noindent\begin{tabular}{@{}" + "".join(f"p{{{w}}}" for w in widths) + "@{}}"

    def line(row: list[str]) -> str:
        cells = (
            (r"\raggedright " if column.kind == "text" else r"\hfill ") + tex(cell)
            for column, cell in zip(columns, row, strict=True)
        )
        return " & ".join(cells) + r" \tabularnewline"

    def height(row: list[str]) -> int:
        sizes = (len(cell) / share for cell, share in zip(row, own, strict=True) if share)
        return max(1, math.ceil(max(sizes) / _LETTERS_TO_WRAP))

    heights = list(map(height, shown))
    size = len(shown) if sum(heights) <= _LINES_A_PAGE else max(1, _LINES_A_PIECE // max(heights))
    pieces = [list(map(line, rows)) for rows in batched(shown[1:], size, strict=False)] or [[]]
    pieces[0][:0] = r"\toprule", line(shown[0]), r"\midrule"
    pieces[-1].append(r"\bottomrule")
    tabulars = ("\n".join([begin, *piece, r"\end{tabular}\par"]) for piece in pieces)
    body = "\\nointerlineskip\n".join(tabulars)
    return f"{{{_TIGHT}\n{body}}}\n"
