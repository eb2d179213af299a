"""The Sinica Treebank: `#1:1.[42] S(theme:NP(Head:Nhaa:我們)|Head:V_11:是)#。(PERIODCATEGORY)`."""

import re
from collections.abc import Iterator

from groundtree.engine.corpora.brackets import parse_brackets
from groundtree.engine.errors import InputError
from groundtree.engine.trees.tree import Tree

SINICA_LINE = re.compile(r"#\d+:[^\s\[]*\[\d+\] +(\S+\))#\s*([^\s(]*)\s*(?:\((\w+)\))?")
_NODE = re.compile(r"([^()|]+)(\(?)")


def _as_brackets(node: re.Match[str]) -> str:
    """Semantic roles, which come before the category, are dropped like function tags."""
    parts = node[1].split(":")
    return f" ({parts[-1]}" if node[2] else f" ({' '.join(parts[-2:])})"


def parse_sinica(text: str, source: str) -> Iterator[tuple[int, Tree]]:
    lines = []
    for number, line in enumerate(text.split("\n"), 1):
        match = SINICA_LINE.fullmatch(line.strip())
        if match:
            body, mark, mark_tag = match.groups()
            line = _NODE.sub(_as_brackets, body).replace("|", "")
            if mark and mark_tag:
                line = f"{line[:-1]} ({mark_tag} {mark}))"
        elif line.strip():
            raise InputError(f"{source}:{number}: not a tree in the Sinica Treebank's notation")
        lines.append(line)
    return parse_brackets("\n".join(lines), source)
