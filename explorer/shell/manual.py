"""Read the manual's Markdown pages: as HTML to show, and as sections to search."""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from PySide6.QtCore import QUrl
lazy from markdown_it import MarkdownIt
lazy from markdown_it.token import Token

from groundtree import assets
from groundtree.engine import catalog

# In a checkout and in an installed package alike, the manual stands beside the assets.
FOLDER = Path(assets.__file__).resolve().parent.parent / "docs"
FIRST_PAGE = FOLDER / "app.md"
_SNIPPET = 70  # characters


@dataclass(frozen=True)
class Section:
    page: Path
    anchor: str
    title: str
    text: str

    def snippet(self, words: Sequence[str]) -> str:
        places = map(self.text.lower().find, (" ".join(words), *words))
        start = max(next((at for at in places if at >= 0), 0) - _SNIPPET // 10, 0)
        start = self.text.rfind(" ", 0, start) + 1
        return ("…" if start else "") + self.text[start : start + _SNIPPET]


def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"html": False}).enable("table")


def _plain(markdown: str) -> str:
    return " ".join(re.sub(r"!?\[([^]]*)\]\([^)]*\)|`|\*\*", r"\1", markdown).split())


def _headings(tokens: Sequence[Token]) -> Iterator[tuple[int, str, str]]:
    """Yield each heading's position, its title, and the anchor that GitHub gives it."""
    seen = Counter[str]()
    for at, token in enumerate(tokens):
        if token.type == "heading_open":
            title = _plain(tokens[at + 1].content)
            slug = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            yield at, title, f"{slug}-{seen[slug]}" if seen[slug] else slug
            seen[slug] += 1


def _source(page: Path) -> str:
    return re.sub(r"(?ms)^<!--.*?-->", "", page.read_text(encoding="utf-8"))


@cache
def title_of(page: Path) -> str:
    heading = re.search(r"(?m)^# (.+)", _source(page))
    return _plain(heading[1]) if heading else page.stem


def page_of(lab: catalog.Lab) -> Path:
    """Return a lab's page. A plug-in's lab has none, and gets the first."""
    return page if (page := FOLDER / f"{lab.id}.md").is_file() else FIRST_PAGE


def contents() -> dict[str, list[Path]]:
    labs = [page for lab in catalog.labs() if (page := page_of(lab)) != FIRST_PAGE]
    others = sorted(set(FOLDER.glob("*.md")) - {FIRST_PAGE, *labs}, key=title_of)
    return {"Start": [FIRST_PAGE], "Labs": labs, "Reference": others}


@cache
def sections(page: Path) -> tuple[Section, ...]:
    tokens = _parser().disable("inline").parse(_source(page))
    headings = list(_headings(tokens))
    ends = [*(at for at, _, _ in headings[1:]), len(tokens)]
    return tuple(
        Section(page, anchor, title, _plain(" ".join(own.content for own in tokens[at + 2 : end])))
        for (at, title, anchor), end in zip(headings, ends, strict=False)
    )


def every_section() -> list[Section]:
    return [own for pages in contents().values() for page in pages for own in sections(page)]


def search(words: Sequence[str]) -> list[Section]:
    """Return the sections that have all these lower-case words, those about them first."""
    phrase = " ".join(words)

    def rank(section: Section) -> tuple[bool, int, int]:
        title, text = section.title.lower(), section.text.lower()
        return phrase in title, text.count(phrase), sum(word in title for word in words)

    def has_all(section: Section) -> bool:
        return all(word in f"{section.title} {section.text}".lower() for word in words)

    return sorted(filter(has_all, every_section()), key=rank, reverse=True)


def _resolve(token: Token, page: Path) -> None:
    """Make a link or picture absolute. One whose file is not installed becomes plain text."""
    name = "src" if token.type == "image" else "href"
    url = QUrl.fromLocalFile(page).resolved(QUrl(str(token.attrs[name])))
    if url.isLocalFile() and not Path(url.toLocalFile()).exists():
        del token.attrs[name]
    else:
        token.attrs[name] = url.toString(QUrl.ComponentFormattingOption.FullyEncoded)


def _rendered(page: Path) -> str:
    parser = _parser()
    tokens = parser.parse(_source(page))
    for token in (child for own in tokens for child in own.children or ()):
        if token.type in ("link_open", "image"):
            _resolve(token, page)
    for token in tokens:
        if token.type in ("th_open", "td_open"):  # Qt leaves out the rule of a cell with a style
            token.attrs["align"] = str(token.attrs.pop("style", "left")).removeprefix("text-align:")
    for at, _, anchor in _headings(tokens):
        tokens[at].attrs["id"] = anchor
    return str(parser.renderer.render(tokens, parser.options, {})).replace("\n</code>", "</code>")


def link(path: Path, text: str) -> str:
    url = QUrl.fromLocalFile(path).toString(QUrl.ComponentFormattingOption.FullyEncoded)
    return f'<a href="{html.escape(url)}">{html.escape(text)}</a>'


def html_of(path: Path) -> str:
    """Return a page of the manual, or the source file or folder that one links to."""
    if path.suffix == ".md":
        return _rendered(path)
    heading = f"<h1>{html.escape(path.name)}</h1>"
    if path.is_dir():
        inside = (own for own in sorted(path.iterdir()) if not own.name.startswith((".", "__p")))
        return f"{heading}<p>{'<br>'.join(link(own, own.name) for own in inside)}</p>"
    if path.suffix in (".png", ".svg"):
        return f'<img src="{html.escape(QUrl.fromLocalFile(path).toString())}">'
    try:
        return f"{heading}<pre>{html.escape(path.read_text(encoding='utf-8'))}</pre>"
    except UnicodeDecodeError:
        return f"{heading}<p>This is not text. It is at {html.escape(str(path))}.</p>"
