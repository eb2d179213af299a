"""Write SVG with real text, and with the glyphs that it uses embedded."""

import base64
import io
import json
import re
from xml.etree import ElementTree

from fontTools import subset
from fontTools.ttLib import TTFont
from PySide6.QtCore import QBuffer, QPointF, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtSvg import QSvgGenerator

from groundtree.explorer.drawing import fonts
from groundtree.explorer.export.page import Page

_NAMESPACE = "http://www.w3.org/2000/svg"
_FACES = {  # by whether the text is bold and whether it is italic
    "Inter": {
        (False, False): "Inter-Regular.otf",
        (True, False): "Inter-SemiBold.otf",
        (False, True): "Inter-Italic.otf",  # viewers embolden this one as Qt does
    },
    "TeX Gyre Termes": {
        (False, False): "texgyretermes-regular.otf",
        (True, False): "texgyretermes-bold.otf",
        (False, True): "texgyretermes-italic.otf",
        (True, True): "texgyretermes-bolditalic.otf",
    },
}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _font_face(family: str, file: str, text: str, properties: str = "") -> str:
    face, data = TTFont(fonts.FOLDER / file, recalcTimestamp=False), io.BytesIO()
    subsetter = subset.Subsetter(subset.Options(layout_features=["kern"], flavor="woff"))
    subsetter.populate(text=text)
    subsetter.subset(face)
    face.flavor = "woff"
    face.save(data)
    source = f"url(data:font/woff;base64,{base64.b64encode(data.getvalue()).decode()})"
    return f"@font-face{{font-family:'{family}';{properties}src:{source}}}"


def _families(first: str) -> str:
    """Return a CSS list of fonts. Plain names go unquoted, as some viewers misread quotes."""
    is_serif = first == fonts.BUNDLED["serif"]
    names = dict.fromkeys([first, *["Times"] * is_serif, *fonts.FAMILIES])
    written = (
        name if re.fullmatch("[A-Za-z ]+", name) else json.dumps(name, ensure_ascii=False)
        for name in names
    )
    return ", ".join([*written, "serif" if is_serif else "sans-serif"])


def _properties(bold: bool, italic: bool) -> str:
    return (
        f"font-weight:{'600 700' if bold else 400};font-style:{'italic' if italic else 'normal'};"
    )


def svg_of(page: Page) -> str:
    generator, buffer = QSvgGenerator(), QBuffer()
    generator.setOutputDevice(buffer)
    generator.setTitle(", ".join(page.figure.panels))
    generator.setDescription("Drawn by Groundtree")
    generator.setViewBox(QRectF(QPointF(), page.size))
    with QPainter(generator) as painter:
        page.paint(painter, 1)

    root = ElementTree.fromstring(_NOT_XML.sub("\ufffd", bytes(buffer.data().data()).decode()))
    root.set("width", f"{page.size.width():.2f}pt")
    root.set("height", f"{page.size.height():.2f}pt")
    for group in list(root.iter(f"{{{_NAMESPACE}}}g")):  # Qt opens one at each change of state
        group[:] = [child for child in group if len(child) or not child.tag.endswith("}g")]
    family = fonts.family_named(page.style.font or "sans")
    families = _families(family)
    faces, used = _FACES.get(family, {}), dict[tuple[bool, bool], str]()
    for text in root.iter(f"{{{_NAMESPACE}}}text"):
        text.set("font-family", families)
        face = text.get("font-weight") != "400", text.get("font-style") == "italic"
        face = face if face in faces else (False, face[1])
        used[face] = used.get(face, "") + (text.text or "")
    rules = [  # an installed font is only named, as its licence may forbid embedding
        _font_face(family, faces[bold, italic], text, _properties(bold, italic))
        for (bold, italic), text in used.items()
        if faces
    ]
    if symbols := re.sub("[^\u2190-\u27ef]", "", "".join(used.values())):
        rules.append(_font_face("Noto Sans Math", "NotoSansMath-Regular.ttf", symbols))
    root.insert(0, style := ElementTree.Element(f"{{{_NAMESPACE}}}style"))
    style.text = "\n".join(rules)
    ElementTree.register_namespace("", _NAMESPACE)
    return ElementTree.tostring(root, encoding="unicode") + "\n"
