"""The view of rows of images, which are drawn as large as the panel allows."""

import math

from PySide6.QtCore import QRectF, QSizeF

from groundtree.engine.labs.sentences.results import Gallery
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Canvas, Seek
from groundtree.explorer.drawing.fonts import SMALL, SMALL_BOLD
from groundtree.explorer.drawing.parts import even_bands, image_of, leading, paint_lines
from groundtree.explorer.views.base import View

_GAP, _TEXT = 4.0, 16.0
_SMALLEST, _LARGEST, _LARGEST_ON_PAPER, _ACROSS_A_PAGE = 22.0, 320.0, 150.0, 4


def _text_height(lines: int) -> float:
    return _TEXT + leading(SMALL) * (lines - 1) if lines else 0


class GalleryView(View[Gallery]):
    flows, natural_width = True, 460.0

    def __init__(self, result: Gallery) -> None:
        super().__init__(result)
        self.caption, self.wraps = result.caption, list(result.rows) == [""]
        self.images = [[image_of(image.pixels) for image in row] for row in result.rows.values()]
        self.count = max(map(len, self.images))
        self.aspect = self.images[0][0].height() / self.images[0][0].width()
        self.label_heights = [
            _TEXT if any(image.label for image in row) else 0 for row in result.rows.values()
        ]
        self.title_width = max(fonts.width(title, SMALL_BOLD) for title in result.rows)
        if not self.wraps:
            self.natural_width = min(self.title_width + 8 + 64 * self.count, self.natural_width)

    def _image_width(self, width: float, height: float | None, across: int, above: float) -> float:
        """Return an image's width, with so many `across` and titles of the height `above`."""
        rows = math.ceil(self.count / across) if self.wraps else 1
        text = sum(rows * (label + _GAP) + above for label in self.label_heights)
        count = rows * len(self.label_heights)
        fitting = (height - text - 2) / count if height else _LARGEST_ON_PAPER
        image_height = max(min(fitting, _LARGEST), _SMALLEST)
        return min((width + _GAP) / across - _GAP, image_height / self.aspect)

    def _most_across(self, width: float) -> int:
        """Return how many go in a row on paper, where each needs room for its label's words."""
        labels = (image.label for row in self.result.rows.values() for image in row)
        least = max([_SMALLEST, *(fonts.widest_word(label, SMALL) for label in labels)])
        most = int((width + _GAP) // (least + _GAP))
        if self.wraps:
            return max(1, min(most, _ACROSS_A_PAGE))
        return len(even_bands(self.count, most)[0])

    def layout(self, width: float, height: float | None) -> QSizeF:
        """Titles go beside the rows or above them, whichever leaves the pictures larger."""
        across = self.count if height else self._most_across(width)
        layouts = [(across, self.title_width + 8, 0.0), (across, 0.0, _TEXT)]
        if self.wraps:
            layouts = [(n, 0.0, 0.0) for n in (range(1, self.count + 1) if height else [across])]
        sized = [
            (self._image_width(width - left, height, n, above), n, left, above)
            for n, left, above in layouts
        ]
        image_width, across, self.left, self.above = max(sized)
        size, y = (image_width, image_width * self.aspect), 2.0
        self.rects, self.labels = list[list[QRectF]](), list[list[list[str]]]()
        self.titles = [fonts.wrap(title, width, SMALL_BOLD) for title in self.result.rows]
        for images, title in zip(self.result.rows.values(), self.titles, strict=True):
            labels = [fonts.wrap(image.label, image_width + _GAP - 1, SMALL) for image in images]
            if height:  # on screen, a label that does not fit is left to the pointer
                labels = [lines if len(lines) == 1 else [] for lines in labels]
            pitch = size[1] + _text_height(max(map(len, labels))) + _GAP
            places = (divmod(n, across) for n in range(len(images)))
            top = y + (_text_height(len(title)) if self.above else 0)
            rects = [
                QRectF(self.left + n * (size[0] + _GAP), top + row * pitch, *size)
                for row, n in places
            ]
            self.rects.append(rects)
            self.labels.append(labels)
            y = rects[-1].top() + pitch
        return QSizeF(width, y - _GAP)

    def paint(self, canvas: Canvas, step: int) -> None:
        gallery, colors = self.result, canvas.colors
        for row, (title, pictures) in enumerate(
            zip(self.titles, gallery.rows.values(), strict=True)
        ):
            first = self.rects[row][0]
            y = first.top() - _text_height(len(title)) / 2 if self.above else first.center().y()
            paint_lines(canvas, 0, y, title, SMALL_BOLD)
            for column, (image, rect) in enumerate(zip(pictures, self.rects[row], strict=True)):
                around, link = rect.adjusted(-2, -2, 2, 2), (id(self), row, column)
                if gallery.is_path:
                    canvas.spot(around, gallery.narrate(column), link, action=Seek(column))
                else:
                    canvas.spot(around, image.tip, link, action=image.request)
                if gallery.is_path and column == step and not canvas.printing:
                    canvas.box(around, colors.accent, radius=2)
                canvas.image(rect, self.images[row][column], smooth=image.pixels.shape[0] > 64)
                lines = self.labels[row][column]
                below = rect.center().x(), rect.bottom() + _text_height(len(lines)) / 2
                paint_lines(canvas, *below, lines, SMALL, colors.soft, "center")
