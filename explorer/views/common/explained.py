"""Draw a table above the picture that its numbers come from."""

from PySide6.QtCore import QPointF, QSizeF

from groundtree.engine.results.explained import Explained
from groundtree.explorer.drawing.canvas import Canvas, Link
from groundtree.explorer.views import View, view_of
from groundtree.explorer.views.common.composite import paint_inside

_GAP = 8.0


class ExplainedView(View[Explained]):
    flows = True

    def __init__(self, result: Explained) -> None:
        super().__init__(result)
        self.views = self.table, self.picture = view_of(result.summary), view_of(result.picture)
        self.key = self.picture.key
        self.caption = " ".join(view.caption for view in self.views if view.caption)
        self.least_width = max(view.least_width for view in self.views)
        self.natural_width = max(view.natural_width for view in self.views)

    @property
    def series(self) -> dict[str, int]:
        return self.picture.series

    def layout(self, width: float, height: float | None) -> QSizeF:
        self.above = self.table.layout(width, None)
        self.corner = QPointF(0, self.above.height() + _GAP)
        self.below = self.picture.layout(width, height and max(height - self.corner.y(), 1))
        widest = max(self.above.width(), self.below.width())
        return QSizeF(widest, self.corner.y() + self.below.height())

    def paint(self, canvas: Canvas, step: int) -> None:
        paint_inside(canvas, self.table, 0, self.above, QPointF(), 1)
        paint_inside(canvas, self.picture, step, self.below, self.corner, 1)

    def explain(self, link: Link) -> str:
        return self.picture.explain(link)
