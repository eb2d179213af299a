"""What would keep a page out of a paper."""

import math
from itertools import combinations

from PySide6.QtCore import QPointF, QRectF


def faults(page, least=7):
    """List text that is too small, cut short, off the page, or on top of other text."""
    texts = [part for parts in page.parts.values() for part in parts if part.kind == "text"]
    paper = QRectF(QPointF(), page.size).adjusted(-0.3, -0.3, 0.3, 0.3)
    found = [f"{page.smallest:.1f} pt"] if page.smallest < least - 0.01 else []
    found += [f"elided: {t.text}" for t in texts if t.text.count("…") > t.name.count("…")]
    boxes = [(text, text.outline.boundingRect()) for text in texts]
    found += [f"off the page: {text.text}" for text, box in boxes if not paper.contains(box)]
    found += [
        f"{one.text!r} on {other.text!r}"
        for (one, a), (other, b) in combinations(boxes, 2)
        if a.intersects(b) and one.outline.intersects(other.outline)
    ]
    return found


def text_sizes(pdf_page):
    """List the sizes in points at which a page of a PDF, read by pypdf, sets text."""
    sizes = []

    def note(text, page_matrix, text_matrix, _, size):
        if text.strip():
            area = (m[0] * m[3] - m[1] * m[2] for m in (page_matrix, text_matrix))
            sizes.append(size * math.sqrt(abs(math.prod(area))))

    pdf_page.extract_text(visitor_text=note)
    return sizes
