"""Draw surprisal over the words of one sentence or several, with what they share in one column."""

import re

from PySide6.QtCore import QRectF, QSizeF

from groundtree.engine.labs.syntax.results import ModelSurprisals, Surprisals, align_tokens
from groundtree.engine.results.style import Range, printed_style
from groundtree.explorer.drawing import fonts
from groundtree.explorer.drawing.canvas import Canvas, Choose, Link, Seek, centred
from groundtree.explorer.drawing.fonts import SMALL, SMALL_BOLD
from groundtree.explorer.drawing.key import Entry, Key, Mark, draw_marker, series_style
from groundtree.explorer.drawing.series import series_numbers
from groundtree.explorer.drawing.trees import UNKNOWN_WORDS, word_link
from groundtree.explorer.views.base import View
from groundtree.explorer.views.syntax.surprisal_plot import Line, Plot, tick_text, ticks
from groundtree.explorer.views.syntax.word_axis import Band, Row, Word, WordAxis

_AXIS_TITLE, _TITLE_LINE, _BETWEEN_BANDS, _SCROLL_BAR = 24.0, 13.0, 8.0, 14.0
_LOWEST_PLOT, _PRINTED_PLOT, _PRINTED_MULTIPLE = 30.0, 135.0, 62.0
_LOWEST_ON_SCREEN = 43.0
_Y_TITLE = "surprisal (bits)"
_SENTENCE_SERIES = 8, 5, 10, 7  # solid, dashed and dotted, in colours that these models lack
_SAME = 0.01  # bits


def _name(track: ModelSurprisals) -> str:
    return f"{track.model} (beam {track.beam})" if track.beam else track.model


def _as_written(tokens: tuple[str, ...]) -> str:
    return re.sub(r" (?=[.,;:?!]|'s\b|n't\b)", "", " ".join(tokens[:-1]))


class SurprisalsView(View[Surprisals]):
    """One sentence has a line for each model. Several have a plot a model, and a line each."""

    flows = stretches = True

    def __init__(self, result: Surprisals) -> None:
        super().__init__(result)
        sentences, tracks = result.sentences, result.tracks
        self.columns, self.is_single = align_tokens(sentences), len(sentences) == 1
        stacked: list[list[str]] = [[] for _ in range(max(map(max, self.columns)) + 1)]
        for columns, words in zip(self.columns, sentences, strict=True):
            for column, word in zip(columns, words, strict=True):
                stacked[column].append(word.lower())
        self.differs = [len(words) < len(sentences) or len({*words}) > 1 for words in stacked]
        self.plots = [tracks] if self.is_single else [(track,) for track in tracks]
        self.limits, self.numbers = self._limits(), self._numbers()

        labels = map(tick_text, (*ticks(self.limits, 1000), 10))
        left = _AXIS_TITLE + max(fonts.width(label, SMALL) for label in labels)
        self.axis = WordAxis(list(map(self._row, range(len(sentences)))), left)
        self.least_width = self.axis.least_width
        self.natural_width = max(self.axis.level_width + 3 * len(stacked), 300)

        self.legend: list[Entry] = []  # of sentences, for when they have no rows of their own
        if not self.is_single:
            written = zip(map(_as_written, sentences), self.numbers.values(), strict=True)
            self.legend = [Entry(text, number, "marked line") for text, number in written]
        else:
            self.key = [Entry(name, number, "marked line") for name, number in self.numbers.items()]
        if any(t.uniform and min(self.limits) <= t.uniform <= max(self.limits) for t in tracks):
            self.key = [*self.key, Entry("dotted rule: chance", "faint")]
        if any(any(row) for track in tracks for row in track.stand_ins):
            self.key = [*self.key, UNKNOWN_WORDS]
        self.caption = "Numbers: the second sentence less the first" if len(sentences) == 2 else ""

    @property
    def series(self) -> dict[str, int]:
        return self.numbers | {x.text: x.mark for x in self.legend if isinstance(x.mark, int)}

    def _numbers(self) -> dict[str, int]:
        """Return the series by their names: models, or sentences in colours of their own."""
        tracks, count = self.result.tracks, len(self.columns)
        names, wished = list(map(_name, tracks)), [track.style for track in tracks]
        if self.is_single:
            return dict(zip(names, series_numbers(names, wished), strict=True))
        sentences = [f"sentence {number + 1}" for number in range(count)]
        wished += (*_SENTENCE_SERIES, *range(11, 11 + count))[:count]
        numbers = series_numbers(names + sentences, wished)[len(names) :]
        return dict(zip(sentences, numbers, strict=True))

    def _limits(self) -> Range:
        if (style := printed_style.get()) and style.y_range and len({*style.y_range}) == 2:
            return style.y_range
        tracks = self.result.tracks
        values = [x for track in tracks for row in track.bits for x in row if x is not None]
        highest = max([1.0, *values, *(track.uniform or 0 for track in tracks)])
        return 0, highest * (1.2 if len(self.columns) == 2 else 1.06)

    def _row(self, sentence: int) -> Row:
        words, row = self.result.sentences[sentence], Row()
        for at, (column, word) in enumerate(zip(self.columns[sentence], words, strict=True)):
            is_unknown = any(track.stand_ins[sentence][at] for track in self.result.tracks)
            mark: Mark = "faint" if at == len(words) - 1 else "unknown" if is_unknown else "plain"
            row[column] = Word(word, mark, self.differs[column])
        return row

    def layout(self, width: float, height: float | None) -> QSizeF:
        bands = self.axis.bands(width)
        right = max(width, bands[0].edges[-1])
        self.titles = [
            [] if self.is_single else fonts.wrap(_name(track), right - self.axis.left, SMALL_BOLD)
            for track, *_ in self.plots
        ]
        self.over_plot = 6 + _TITLE_LINE * max(map(len, self.titles))
        style, count = printed_style.get(), len(self.plots) * len(bands)
        has_legend = bands[0].angle and style and style.legend != "none"
        self.sentences_key = Key("", self.legend if has_legend else (), right)
        if height:
            height -= self.sentences_key.height
            height -= sum(band.height + _BETWEEN_BANDS for band in bands) - _BETWEEN_BANDS
            height -= _SCROLL_BAR if right > width + 0.5 else 0
            lowest = _LOWEST_PLOT if style else _LOWEST_ON_SCREEN
            self.pitch = max(height / count, self.over_plot + lowest)
        else:
            plot = _PRINTED_PLOT if count == 1 else _PRINTED_MULTIPLE * max(1, 3 / count)
            self.pitch = self.over_plot + plot
        self.plots_height = self.pitch * len(self.plots)
        self.bands: list[tuple[Band, float]] = []  # with their tops
        top = 0.0
        for band in bands:
            self.bands.append((band, top))
            top += self.plots_height + band.height + _BETWEEN_BANDS
        self.bottom = top - _BETWEEN_BANDS
        return QSizeF(right, self.bottom + self.sentences_key.height)

    def _strip(self, column: int) -> QRectF:
        band, top = next(own for own in self.bands if column in own[0].columns)
        return band.strip(column, top, self.plots_height + (0 if band.angle else band.height))

    def _tooltip(self, sentence: int, at: int) -> str:
        lines = [f"“{self.result.sentences[sentence][at]}”"]
        for track in self.result.tracks:
            bits, unknown_class = track.bits[sentence][at], track.stand_ins[sentence][at]
            value = "undefined" if bits is None else f"{bits:.2f} bits"
            unknown = f", unknown, read as {unknown_class}" if unknown_class else ""
            lines.append(f"{track.model}: {value}{unknown}")
        return "\n".join(lines)

    def paint(self, canvas: Canvas, step: int) -> None:
        chosen, colors = self.result.chosen, canvas.colors
        for column in (at for at, differs in enumerate(self.differs) if differs):
            canvas.box(self._strip(column), colors.window, radius=0)
        if step and not (canvas.printing and step == self.result.steps):
            canvas.box(self._strip(self.columns[chosen][step - 1]), colors.wash)
        for at, column in enumerate(self.columns[chosen]):
            present = (n for n, columns in enumerate(self.columns) if column in columns)
            tip = "\n\n".join(self._tooltip(n, self.columns[n].index(column)) for n in present)
            canvas.spot(self._strip(column), tip, word_link(at), action=Seek(at + 1))
        for band, top in self.bands:
            left, right = band.edges[0], band.edges[-1]
            for number, (tracks, title) in enumerate(zip(self.plots, self.titles, strict=True)):
                cell = QRectF(left, top + number * self.pitch, right - left, self.pitch)
                plot = Plot(canvas, band, cell.adjusted(0, self.over_plot, 0, -2), self.limits)
                for row, line in enumerate(title):
                    canvas.text(
                        plot.left + 1, cell.top() + 11 + row * _TITLE_LINE, line, SMALL_BOLD
                    )
                self._paint_plot(plot, tracks)
            middle = top + (self.plots_height + self.over_plot) / 2
            middle = max(middle, top + fonts.width(_Y_TITLE, SMALL) / 2)
            canvas.text_upwards(6, middle, _Y_TITLE, SMALL, canvas.label_color)
            if len(band.rows) > 1:
                self._paint_samples(canvas, band, top + self.plots_height)
            band.paint(canvas, top + self.plots_height)
        canvas.painter.translate(0, self.bottom)
        self.sentences_key.paint(canvas)
        canvas.painter.translate(0, -self.bottom)

    def _lines(self, track: ModelSurprisals) -> list[Line]:
        return [
            {column: x for column, x in zip(columns, row, strict=True) if x is not None}
            for columns, row in zip(self.columns, track.bits, strict=True)
        ]

    def _paint_plot(self, plot: Plot, tracks: tuple[ModelSurprisals, ...]) -> None:
        plot.paint_axes()
        for uniform in {track.uniform for track in tracks if track.uniform}:
            plot.paint_chance(uniform)
        if self.is_single:
            for track in tracks:
                plot.paint_line(self._lines(track)[0], self.numbers[_name(track)], _name(track))
            return
        # Before the sentences differ they share one line, from whose end their own set out.
        # A masked model sees what follows, so its lines part sooner.
        lines = self._lines(tracks[0])
        values = ([line.get(at, 0) for line in lines] for at in range(len(self.differs)))
        apart = (
            d or max(own) - min(own) > _SAME for d, own in zip(self.differs, values, strict=True)
        )
        parting = next((at for at, is_apart in enumerate(apart) if is_apart), 0)
        for line, (name, number) in zip(lines, self.numbers.items(), strict=True):
            own = {at: bits for at, bits in line.items() if at >= parting - 1}
            plot.paint_line(own, number, name, marked_from=parting)
        plot.paint_line({at: bits for at, bits in lines[0].items() if at < parting}, None)
        if len(lines) == 2:
            plot.paint_differences(*lines)

    def _paint_samples(self, canvas: Canvas, band: Band, top: float) -> None:
        """Start each sentence's row with a piece of its line."""
        end = self.axis.left - 4
        for sentence, (name, number) in enumerate(self.numbers.items()):
            row = QRectF(0, top + sentence * band.line, band.edges[-1], band.line)
            sample = centred(end / 2 + 1, row.top() + band.line / 2, end + 2, band.line - 4)
            if sentence != self.result.chosen:
                tip = "Click: follow this sentence in the other panels"
                canvas.spot(row, tip, ("sentence", sentence), action=Choose(sentence))
            elif not canvas.printing:
                canvas.box(sample, canvas.colors.wash)
            (color, dashes), y = series_style(canvas, number), sample.center().y()
            canvas.line([(2, y), (end, y)], color, 1.5, dashes)
            draw_marker(canvas, sample.center().x(), y, number, 2.8)
            canvas.part("series", name, sample)

    def focus(self, step: int) -> QRectF | None:
        if not step:
            return None
        return self._strip(self.columns[self.result.chosen][step - 1]).adjusted(-60, 0, 60, 0)

    def explain(self, link: Link) -> str:
        match link:
            case ("beam", int(at), _):
                return self._tooltip(self.result.chosen, at)
        return ""
