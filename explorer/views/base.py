"""What every view does. It holds no widget, so the screen and every export paint the same thing."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSizeF

from groundtree.engine.results import Result
from groundtree.explorer.drawing.canvas import Canvas, Link, Spot
from groundtree.explorer.drawing.key import Entry


class View[Shown: Result](ABC):
    # A view that flows arranges itself in the room it gets. Others keep one shape, and are zoomed.
    flows = False
    stretches = False  # whether it takes a height on paper too, if the style gives one
    natural_width = 420.0  # the room that a flowing view asks for on paper
    least_width = 200.0  # with less, it would have to cut something short
    largest_zoom = 5.0
    scene = ""  # if given, a view with the same takes this one's place without moving the zoom
    caption = ""
    key: Sequence[Entry] = ()

    def __init__(self, result: Shown) -> None:
        self.result = result

    @property
    def series(self) -> dict[str, int]:
        """The number of each series by its name, which a style can give another colour."""
        return {entry.text: entry.mark for entry in self.key if isinstance(entry.mark, int)}

    @abstractmethod
    def layout(self, width: float, height: float | None) -> QSizeF:
        """The size needed at any step, given this room. On paper, there is no set height.

        A view that does not flow is first asked for its natural size, with an infinite width.
        """

    @abstractmethod
    def paint(self, canvas: Canvas, step: int) -> None:
        """`step` is between 0 and the result's `steps`."""

    def focus(self, step: int) -> QRectF | None:
        """The part to keep in sight when the whole does not fit."""
        return None

    def spots_near(self, point: QPointF, zoom: float, count: int) -> list[Spot]:
        """The nearest few, for a view with too many things to note each one as it paints."""
        return []

    def explain(self, link: Link) -> str:
        """This view's numbers for something that is pointed at, here or in another panel."""
        return ""
