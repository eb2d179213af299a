"""Draw the parses in a beam as streams from word to word, and as a list at one word."""

from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QPainterPath

from groundtree.engine.labs.syntax.results import ParseBeamList, ParseBeams
from groundtree.engine.results.style import printed_style
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Canvas, Seek, ink
from groundtree.explorer.drawing.fonts import SMALL
from groundtree.explorer.drawing.key import Entry, Mark
from groundtree.explorer.drawing.parts import mix, paint_absence
from groundtree.explorer.drawing.trees import UNKNOWN_WORDS, word_link
from groundtree.explorer.views.base import View
from groundtree.explorer.views.syntax.word_axis import Band, Word, WordAxis

_ABSENCE = "This needs a model with trees: add rnng to the option “beside”."
_LEFT, _BAR, _GAP, _THINNEST = 16.0, 9.0, 2.0, 1.2
_PRINTED_PLOT, _BETWEEN_BANDS, _SCROLL_BAR = 170.0, 8.0, 14.0
_FINAL, _DROPPED, _OTHER = 0, 1, 6  # numbers of series
_Y_TITLE = "share of the beam"
_LINE, _BETWEEN_PARSES, _SHARES, _BRACKETS = 14.0, 6.0, 42.0, 80.0


def _tip(result: ParseBeams, at: int, rank: int) -> str:
    parse = result.beams[at][rank]
    return f"{parse.share:.1%} after “{result.tokens[at]}”\n{parse.brackets}"


class ParseBeamsView(View[ParseBeams]):
    flows = stretches = True

    def __init__(self, result: ParseBeams) -> None:
        super().__init__(result)
        marks: list[Mark] = ["unknown" if stand_in else "plain" for stand_in in result.stand_ins]
        words = map(Word, result.tokens, [*marks[: len(result.beams) - 1], "faint"], strict=False)
        self.axis = WordAxis([dict(enumerate(words)) if result.beams else {}], _LEFT)
        self.least_width = self.axis.least_width
        self.natural_width = max(self.axis.level_width + 6 * len(result.beams), 300)
        self.final_parse_ranks, self.caption = result.final_parse_ranks(), result.caption
        if result.beams:
            names = {_FINAL: "becomes the final parse", _DROPPED: "falls out at the next word"}
            self.key = [Entry(name, style, "marker") for style, name in names.items()]
            if any(result.stand_ins):
                self.key += [UNKNOWN_WORDS]

    def layout(self, width: float, height: float | None) -> QSizeF:
        self.width = width
        self.bands: list[tuple[Band, float]] = []  # with their tops
        if not self.result.beams:
            return QSizeF(width, 18 * len(fonts.wrap(_ABSENCE, width - 8)) + 4)
        bands = self.axis.bands(width)
        right = max(width, bands[0].edges[-1])
        self.plot_height = _PRINTED_PLOT / min(len(bands), 1.5)
        if height:
            height -= sum(band.height + _BETWEEN_BANDS for band in bands) - _BETWEEN_BANDS
            height -= _SCROLL_BAR if right > width + 0.5 else 0
            self.plot_height = max(height / len(bands), fonts.width(_Y_TITLE, SMALL), 50)
        top = 0.0
        for band in bands:
            self.bands.append((band, top))
            top += self.plot_height + band.height + _BETWEEN_BANDS
        self._stack_parses()
        return QSizeF(right, top - _BETWEEN_BANDS)

    def _stack_parses(self) -> None:
        """Place children in the order of their parents, so that no two streams cross."""
        self.extents: list[dict[int, tuple[float, float]]] = []  # each bar's top and height
        for beam in self.result.beams:
            before = list(self.extents[-1]) if self.extents else [0]
            order = sorted(range(len(beam)), key=lambda rank: before.index(beam[rank].parent))
            squeeze = min(1, 0.4 * self.plot_height / (len(beam) * (_GAP + _THINNEST)))
            room = self.plot_height - squeeze * (len(beam) * (_GAP + _THINNEST) - _GAP)
            top = 0.0
            self.extents.append({})
            for rank in order:
                height = squeeze * _THINNEST + room * beam[rank].share
                self.extents[-1][rank] = top, height
                top += height + squeeze * _GAP

    def _bars(self, band: Band, top: float, at: int) -> dict[int, QRectF]:
        """Return a word's bars by rank. Those of the band before are lines at this one's start."""
        width = min(_BAR, 0.3 * (band.edges[-1] - _LEFT) / len(band.columns))
        left, width = (band.x(at) - width / 2, width) if at in band.columns else (_LEFT, 0)
        return {r: QRectF(left, top + y, width, h) for r, (y, h) in self.extents[at].items()}

    def _color(self, canvas: Canvas, at: int, rank: int) -> str:
        later = self.result.beams[at + 1 : at + 2]
        has_child = not later or any(parse.parent == rank for parse in later[0])
        style = _FINAL if rank == self.final_parse_ranks[at] else _OTHER if has_child else _DROPPED
        return canvas.colors.series[style]

    def _paint_streams(
        self, canvas: Canvas, at: int, before: dict[int, QRectF], bars: dict[int, QRectF]
    ) -> None:
        beam = self.result.beams[at]
        for parent, source in before.items():
            children = {r: bar for r, bar in bars.items() if beam[r].parent == parent}
            top, total = source.top(), sum(bar.height() for bar in children.values())
            for rank, bar in children.items():
                bottom = top + source.height() * bar.height() / total
                left, right = source.right(), bar.left()
                middle, path = (left + right) / 2, QPainterPath()
                path.moveTo(left, top)
                path.cubicTo(middle, top, middle, bar.top(), right, bar.top())
                path.lineTo(right, bar.bottom())
                path.cubicTo(middle, bar.bottom(), middle, bottom, left, bottom)
                is_final = rank == self.final_parse_ranks[at]
                color = canvas.colors.series[_FINAL if is_final else _OTHER]
                tint = mix(canvas.colors.paper, color, 0.45 if is_final else 0.2)
                canvas.painter.fillPath(path, ink(tint))
                top = bottom

    def paint(self, canvas: Canvas, step: int) -> None:
        if not self.result.beams:
            paint_absence(canvas, _ABSENCE, self.width)
        for band, top in self.bands:
            self._paint_band(canvas, band, top, step)

    def _paint_band(self, canvas: Canvas, band: Band, top: float, step: int) -> None:
        result, colors, bottom = self.result, canvas.colors, top + self.plot_height
        canvas.text_upwards(6, (top + bottom) / 2, _Y_TITLE, SMALL, canvas.label_color)
        left, right = canvas.visible.left() - 200, canvas.visible.right() + 200
        visible = [at for at in band.columns if left < band.x(at) < right]
        for at in filter(None, visible):
            self._paint_streams(
                canvas, at, self._bars(band, top, at - 1), self._bars(band, top, at)
            )
        for at in visible:
            place = band.strip(at, bottom + 1, band.height - 1)
            if at + 1 == step and not (canvas.printing and step == result.steps):
                canvas.box(place, colors.wash)
            canvas.spot(place, result.tokens[at], word_link(at), action=Seek(at + 1))
            for rank, bar in self._bars(band, top, at).items():
                tip, hover_area = _tip(result, at, rank), bar.adjusted(-5, -1, 5, 1)
                canvas.spot(hover_area, tip, ("beam", at, rank), action=Seek(at + 1))
                canvas.box(bar, self._color(canvas, at, rank), radius=0)
        band.paint(canvas, bottom)

    def focus(self, step: int) -> QRectF | None:
        if not step:
            return None
        band = self.bands[0][0]
        return QRectF(band.x(step - 1) - 90, 0, 180, self.plot_height + band.height)


class ParseBeamListView(View[ParseBeamList]):
    """Parses are wrapped. On a screen with no room for that, the last ones show only their ends."""

    flows = True

    def __init__(self, result: ParseBeamList) -> None:
        super().__init__(result)
        self.final_parse_ranks = result.final_parse_ranks()
        longest = max(
            (fonts.width(x.brackets, SMALL) for beam in result.beams[-1:] for x in beam), default=0
        )
        self.natural_width = min(max(_BRACKETS + longest + 4, 300), 700)

    def _wrapped(self, at: int) -> list[list[str]]:
        return [fonts.wrap(parse.brackets, self.room, SMALL) for parse in self.result.beams[at]]

    def _height(self, at: int) -> float:
        return sum(_LINE * len(lines) + _BETWEEN_PARSES for lines in self._wrapped(at))

    def layout(self, width: float, height: float | None) -> QSizeF:
        beams, self.room = self.result.beams, max(width - _BRACKETS - 2, 40)
        if not beams:
            needed = 18.0 * len(fonts.wrap(_ABSENCE, width - 8)) + 4
        elif printed_style.get():
            needed = max(map(self._height, range(len(beams))))
        else:
            one_line_each = (_LINE + _BETWEEN_PARSES) * max(map(len, beams))
            needed = max(one_line_each, min(self._height(-1), height or 0))
        self.size = QSizeF(width, needed)
        return self.size

    def paint(self, canvas: Canvas, step: int) -> None:
        result, width = self.result, self.size.width()
        if not step:
            paint_absence(canvas, "No word has been read yet." if result.beams else _ABSENCE, width)
            return
        beam, top = result.beams[step - 1], 0.0
        spare = self.size.height() - (_LINE + _BETWEEN_PARSES) * len(beam)
        for rank, (parse, wrapped) in enumerate(zip(beam, self._wrapped(step - 1), strict=True)):
            spare -= _LINE * (len(wrapped) - 1)
            ending = fonts.elide(parse.brackets, self.room, SMALL, keep_end=True)
            lines = wrapped if spare >= 0 else [ending]
            row = QRectF(0, top, width, _LINE * len(lines) + _BETWEEN_PARSES)
            y, top = top + (_LINE + _BETWEEN_PARSES) / 2, row.bottom()
            canvas.spot(row, _tip(result, step - 1, rank), ("beam", step - 1, rank))
            canvas.text(_SHARES, y, f"{parse.share:.1%}", SMALL, align="right")
            is_final = rank == self.final_parse_ranks[step - 1]
            length = max(0.8, (_BRACKETS - _SHARES - 10) * parse.share)
            color = canvas.colors.series[_FINAL if is_final else _OTHER]
            canvas.box(QRectF(_SHARES + 5, y - 4.5, length, 9), color, radius=1.5)
            for number, line in enumerate(lines):
                canvas.text(_BRACKETS, y + number * _LINE, line, SMALL)
