"""What would keep a page out of a paper."""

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
