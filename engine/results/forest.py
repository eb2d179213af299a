"""Write a styled tree for LaTeX's forest. The source needs no library of forest's or TikZ's."""

from collections.abc import Sequence

from groundtree.engine.results.base import tex
from groundtree.engine.results.style import printed_style, rewritten, tree_style
from groundtree.engine.results.tree_nodes import Node, arrows_between
from groundtree.engine.trees.scoring import BracketStatus

_VERDICTS = {
    BracketStatus.MISSING: "draw, dashed",
    BracketStatus.EXTRA: "draw",
    BracketStatus.CROSSING: "fill=black, text=white",
    BracketStatus.IGNORED: "text=gray",
}
_STRAIGHT = "for tree={parent anchor=south, child anchor=north, s sep=2pt}"
# A long branch bends and then drops, or it would cut through the phrases beside it.
_ALIGNED = f"""{_STRAIGHT},
  for tree={{fit=band}},
  for leaves={{edge path'={{(!u.south) -- ([yshift=-13pt]!u.south -| .north) -- (.north)}}}}"""
_SIDEWAYS = """\
for tree={grow'=0, anchor=west, calign=first, inner sep=1.5pt, l=0pt, l sep=6pt, s sep=1pt,
    if n=1{edge path'={(!u.east) -- (.west)}}
      {edge path'={([xshift=4pt]!u.south west) |- (.west)}, before computing xy={l=9pt}}},
  before drawing tree={tempdima/.max={x("!u")+max_x("!u")+12pt}{leaves},
    for leaves={x/.register=tempdima}}"""
_SETTINGS = {"auto": _ALIGNED, "aligned": _ALIGNED, "straight": _STRAIGHT, "sideways": _SIDEWAYS}
_ROOF = "roof/.style={edge path'={(.north west) -- (!u.south) -- (.north east) -- cycle}}"
_SIDEWAYS_ROOF = "roof/.style={edge path'={(.north west) -- (!u.east) -- (.south west) -- cycle}}"
_ROOF_LINE = 24  # characters, under a sideways triangle


def _accent() -> str:
    style = printed_style.get()
    return "black" if style and style.palette == "greyscale" else "blue!65!black"


def _text(node: Node) -> str:
    text = tex(" ".join(rewritten(node.text).split()))
    if not node.is_highlighted:
        return text
    color = _accent()
    return (
        rf"{{\fboxsep=1.5pt\fcolorbox{{{color}}}{{{color}!12}}{{\textcolor{{{color}}}{{{text}}}}}}}"
    )


def _edge(node: Node, *, is_highlighted: bool) -> list[str]:
    if is_highlighted:
        halo = f"preaction={{draw={_accent()}!20, line width=3.5pt}}"
        return [f"edge={{{_accent()}, thick, {halo}}}"]
    return ["edge=very thick"] if node.is_head and node.has_branch else []


def _leaf_text(words: Sequence[Node], tag: Node | None, *, is_sideways: bool) -> str:
    if not is_sideways:
        return (rf"{{\scriptsize {_text(tag)}}}\\" if tag else "") + " ".join(map(_text, words))
    text, length = rf"{{\scriptsize {_text(tag)}}}" if tag else "", 0
    for word in words:
        is_full = length and length + len(word.text) > _ROOF_LINE
        text += (r"\\" if is_full else " " * bool(text)) + _text(word)
        length = len(word.text) + 1 + (0 if is_full else length)
    return text


def _arrow(source: Node, target: Node, names: dict[Node, str], *, is_sideways: bool) -> list[str]:
    """An arrow goes round the tree, from under a word or from a frame around a phrase."""
    start, end = names[source], names[target]
    if source.is_within(target) or target.is_within(source) or start == end:
        angle = 0 if source.span.end == target.span.end and not is_sideways else 180
        path = f"({start}) to[out={angle}, in={angle}, min distance=14pt] ({end})"
        return [rf"  \draw[-stealth] {path};"]
    lines, ends = [], []
    for node in (source, target):
        ends.append(name := names[node])
        if node.kind == "phrase":
            frame = f"draw=gray, rounded corners, inner sep=0pt, fit to={{name={name}, tree}}"
            lines.append(rf"  \node[{frame}] ({name}frame) {{}};")
            ends[-1] += "frame"
    side, shift, meet = ("east", "xshift=", "-|") if is_sideways else ("south", "yshift=-", "|-")
    outside = f"[{shift}8pt]current bounding box.{side}"
    path = f"({ends[0]}.{side}) {meet} ({outside}) {meet[::-1]} ({ends[1]}.{side})"
    return [*lines, rf"  \draw[-stealth, rounded corners=5pt] {path};"]


def forest_source(nodes: Sequence[Node], verdicts: Sequence[BracketStatus] = ()) -> str:
    """Braces keep commas, equals signs and brackets as text."""
    style = tree_style()
    is_sideways, arrows = style.layout == "sideways", arrows_between(nodes, style)
    ends = {node for arrow in arrows for node in arrow}
    roof = ["roof"]
    if style.layout in ("auto", "aligned") and any(node.kind == "tag" for node in nodes):
        roof.append(r"before drawing tree={y-=\baselineskip}")  # down to the other words
    settings = [_SETTINGS[style.layout]]
    if any(node.is_collapsed for node in nodes):
        settings.append(_SIDEWAYS_ROOF if is_sideways else _ROOF)
    lines = [r"\begin{forest}", "  " + ",\n  ".join(settings)]
    names: dict[Node, str] = {}
    unclosed: list[Node | None] = []

    def add(text: str, options: list[str], held: Sequence[Node]) -> None:
        if not ends.isdisjoint(held):
            names.update(dict.fromkeys(held, name := f"n{len(set(names.values())) + 1}"))
            options += [f"name={name}", "fit=band"]  # nothing is tucked where the arrow runs
        lines.append("  " * (len(unclosed) + 1) + ", ".join([f"[{{{text}}}", *options]))

    def add_leaf(words: Sequence[Node], tag: Node | None, options: list[str]) -> None:
        place = ["align=left" if is_sideways else "align=center"]
        place += [] if style.layout == "straight" else ["tier=word"]
        text = _leaf_text(words, tag, is_sideways=is_sideways)
        add(text, place + options, [*words, tag] if tag else words)
        lines[-1] += "]"

    if [node.kind for node in nodes if not node.parent] != ["phrase"]:  # cropped to no phrase
        add("", ["phantom"], ())
        unclosed.append(None)
    for node in (node for node in nodes if node.has_branch or not node.parent):
        while unclosed and unclosed[-1] not in (node.parent, None):
            lines[-1] += "]"
            unclosed.pop()
        edge = _edge(node, is_highlighted=node.is_branch_highlighted)
        if node.kind == "phrase":
            verdict = _VERDICTS.get(verdicts[node.index]) if verdicts else None
            add(_text(node), [verdict, *edge] if verdict else edge, [node])
            unclosed.append(node)
            if node.is_collapsed:
                is_lit = any(word.is_branch_highlighted for word in node.children)
                edge = _edge(node.children[0], is_highlighted=is_lit)
                add_leaf(node.children, None, [*roof, *edge])
        else:
            add_leaf(node.children or [node], node if node.kind == "tag" else None, edge)
    lines[-1] += "]" * len(unclosed)
    for source, target in arrows:
        lines += _arrow(source, target, names, is_sideways=is_sideways)
    return "\n".join([*lines, "\\end{forest}\n"])
