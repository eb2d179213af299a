"""Write a figure in the format that its file's suffix names."""

import json
import math
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QBuffer, QIODevice, QMarginsF
from PySide6.QtGui import QImage, QPageSize, QPainter, QPdfWriter
lazy import imageio_ffmpeg

from groundtree.engine.errors import InputError, quote
from groundtree.engine.events import Event, Note, Progress
from groundtree.engine.files import replacing
from groundtree.engine.results.style import printed_style
from groundtree.engine.workspaces.inputs import check_not_input
from groundtree.explorer.drawing.application import headless_application
from groundtree.explorer.export.figure import Figure
from groundtree.explorer.export.page import Page
lazy from groundtree.explorer.export.svg import svg_of  # fontTools is slow to import

FORMATS = {
    ".pdf": "PDF",
    ".svg": "SVG",
    ".png": "PNG",
    ".tex": "LaTeX (forest or booktabs)",
    ".csv": "CSV",
    ".json": "JSON",
    ".mrg": "Brackets",
    ".gif": "GIF of all steps",
    ".mp4": "MP4 of all steps",
}
TEXT_FORMATS = (".tex", ".csv", ".json", ".mrg", ".txt")
VIDEOS = (".gif", ".mp4")

_MAX_PIXELS = 250_000_000
_VIDEO_SIDE, _VIDEO_FPS = 1280, 2


def _latex(figure: Figure) -> Iterator[str]:
    for letter, result in zip(figure.letters, figure.panels.values(), strict=True):
        with printed_style.set(figure.whole_style.for_panel(letter)):
            source = result.latex()
        yield source


def text_of(figure: Figure, suffix: str) -> str:
    results = list(figure.panels.values())
    if suffix == ".tex":
        return "\n".join(_latex(figure))
    if suffix == ".json":
        content = {title: result.json() for title, result in figure.panels.items()}
        return json.dumps(content, ensure_ascii=False) + "\n"
    if len(results) > 1:
        raise InputError(f"a {suffix} file holds one panel; export them one at a time")
    if text := results[0].csv() if suffix == ".csv" else results[0].brackets():
        return text
    raise InputError("this view holds no tree, so it has no brackets")


def image_of(page: Page, dpi: float, step: int | None = None) -> QImage:
    size = page.size * (dpi / 72)
    width, height = max(1, round(size.width())), max(1, round(size.height()))
    if width * height > _MAX_PIXELS or max(width, height) > 32_000:
        raise InputError(f"{width:,} × {height:,} pixels is too large; lower the dpi, or use PDF")
    # With an alpha channel, Qt never tints the edges of text for a particular screen.
    image = QImage(width, height, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill("white")
    with QPainter(image) as painter:
        page.paint(painter, dpi / 72, step)
    image.setDotsPerMeterX(round(dpi / 0.0254))
    image.setDotsPerMeterY(round(dpi / 0.0254))
    return image.convertToFormat(QImage.Format.Format_RGB888)


def _buffer() -> QBuffer:
    """Return an open buffer.

    Qt draws into memory and Python writes the file, as Qt may overlook a failed write.
    """
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    return buffer


def _write_pdf(page: Page, path: Path) -> Iterator[Event]:
    file = _buffer()
    writer, figure = QPdfWriter(file), page.figure
    size = page.size.toSize()  # a PDF from Qt is a whole number of points wide and high
    size.setHeight(math.ceil(page.size.height()))
    writer.setPageSize(QPageSize(size, "figure", QPageSize.SizeMatchPolicy.ExactMatch))
    writer.setPageMargins(QMarginsF())
    writer.setCreator("Groundtree")
    writer.setTitle(", ".join([each.title for each in figure.placements] or figure.panels))
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        painter.fillRect(0, 0, writer.width(), writer.height(), "white")
        for step in range(figure.steps + 1) if figure.each_step else [None]:
            if step:
                writer.newPage()
                yield Progress(step, figure.steps)
            page.paint(painter, writer.resolution() / 72, step)
    path.write_bytes(file.data().data())


def _write_png(page: Page, path: Path) -> None:
    if not image_of(page, page.figure.dpi).save(file := _buffer(), "PNG"):  # type: ignore[call-overload]
        raise InputError("the PNG could not be made; lower the dpi")
    path.write_bytes(file.data().data())


def _write_video(page: Page, path: Path, suffix: str) -> Iterator[Event]:
    dpi = min(200, 72 * _VIDEO_SIDE / max(page.size.width(), page.size.height()))
    size = image_of(page, dpi, 0).size()
    gif_colors = "split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=none"
    even_sides = "pad=ceil(iw/2)*2:ceil(ih/2)*2:color=white"
    if suffix == ".gif":
        encoding = "-vcodec", "gif", "-pix_fmt", "pal8", "-vf", gif_colors
    else:
        encoding = "-vcodec", "libx264", "-pix_fmt", "yuv420p", "-vf", even_sides
    command = (
        *(imageio_ffmpeg.get_ffmpeg_exe(), "-y", "-v", "error", "-xerror"),
        *("-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"{size.width()}x{size.height()}"),
        *("-r", str(max(_VIDEO_FPS, page.figure.steps // 30)), "-i", "-"),
        *(*encoding, "-f", suffix[1:], f"file:{path.absolute()}"),
    )
    # The library's own writer ignores ffmpeg's exit status.
    ffmpeg = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE)
    assert ffmpeg.stdin
    is_sent = False
    try:
        with suppress(BrokenPipeError):  # ffmpeg has stopped, and says why below
            for step in range(page.figure.steps + 1):
                image = image_of(page, dpi, step)
                lines = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1)
                ffmpeg.stdin.write(lines[:, : 3 * image.width()].tobytes())
                yield Progress(step, page.figure.steps)
            is_sent = True
    finally:
        errors = ffmpeg.communicate()[1].decode(errors="replace").strip().splitlines()
    # Some versions exit with 0 after failing to write the end of the file.
    if ffmpeg.returncode or errors or not is_sent:
        cause = errors[0] if errors else f"it ended with status {ffmpeg.returncode}"
        raise InputError(f"ffmpeg could not write the {suffix[1:].upper()}: {cause}")


def _write_picture(figure: Figure, path: Path, suffix: str) -> Iterator[Event]:
    headless_application()
    page = Page(figure, narrated=figure.each_step or suffix in VIDEOS)
    if suffix == ".pdf":
        yield from _write_pdf(page, path)
    elif suffix == ".svg":
        path.write_text(svg_of(page), encoding="utf-8")
    elif suffix in VIDEOS:
        yield from _write_video(page, path, suffix)
    else:
        _write_png(page, path)
    yield from map(Note, filter(None, (page.describe(), page.unmatched())))


def format_of(path: Path) -> str:
    if (suffix := path.suffix.lower()) not in (*FORMATS, *TEXT_FORMATS):
        raise InputError(f"{quote(path.name)}: the name must end in one of {' '.join(FORMATS)}")
    return suffix


def check_format(figure: Figure, suffix: str) -> None:
    if figure.each_step and suffix not in (".pdf", *VIDEOS):
        raise InputError("a page for each step needs a .pdf file")
    if suffix in VIDEOS and (figure.step is not None or figure.filmstrip or not figure.steps):
        raise InputError(f"a {suffix} file shows all steps of a view that has steps")
    if suffix in TEXT_FORMATS and (figure.step is not None or figure.filmstrip):
        raise InputError(f"a {suffix} file holds the whole result, not single steps")


def exporting(figure: Figure, path: Path) -> Iterator[Event]:
    """Write the figure. An existing file is replaced only once the new one is complete."""
    check_format(figure, suffix := format_of(path))
    check_not_input(path, figure.inputs)
    with replacing(path) as draft:
        if suffix in TEXT_FORMATS:
            draft.write_bytes(text_of(figure, suffix).encode())
            style = figure.whole_style
            if suffix == ".tex" and any(own.named for own in (style, *style.panels.values())):
                headless_application()
                page = Page(replace(figure, least_text=0))
                yield from map(Note, filter(None, [page.unmatched()]))
        else:
            yield from _write_picture(figure, draft, suffix)


def export(figure: Figure, path: str | Path) -> None:
    for _ in exporting(figure, Path(path).expanduser()):
        pass
