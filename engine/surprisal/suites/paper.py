"""How Hu et al. (2020) score their suites, and what their models scored.

Hu, Gauthier, Qian, Wilcox and Levy, A systematic assessment of syntactic generalization in neural
language models.
"""

import re
from collections import defaultdict
from collections.abc import Iterable

from groundtree.engine.corpora.spreadsheet import parse_sheet
from groundtree.engine.corpora.stimuli import Suite
from groundtree.engine.corpora.suites import PUBLISHED
from groundtree.engine.corpora.text import read_text
from groundtree.engine.errors import InputError, quote

NOT_IN_SG_SCORE = "fgd-embed3", "fgd-embed4", "nn-nv-rpl"
# These have two predictions, and the authors' script reads only a suite's first. The two of
# fgd_hierarchy contradict each other.
JUDGED_BY_FIRST = "fgd_hierarchy", "nn-nv-rpl"
PLOTTED = "gpt-2-pretrained", "rnng_bllip-lg", "vanilla_bllip-lg"
FOOTNOTE = "† Hu et al. (2020), on the same suites; 42M is the tokens of training text."

# By the first part of a suite's name.
_CIRCUITS = {
    "number": "agreement",
    "center": "center embedding",
    **dict.fromkeys(("mvrr", "npz"), "garden-path effects"),
    "subordination": "gross syntactic state",
    **dict.fromkeys(("npi", "reflexive"), "licensing"),
    **dict.fromkeys(("cleft", "fgd"), "long-distance dependencies"),
}
_MODELS = {"vanilla": "LSTM", "ordered-neurons": "ON-LSTM", "gpt-2": "GPT-2"}
_TOKENS = {"xs": "1M", "sm": "5M", "md": "14M", "lg": "42M"}


def circuit_of(suite: str) -> str:
    """Return nothing for a suite that is no part of the SG score."""
    return "" if suite in NOT_IN_SG_SCORE else _CIRCUITS.get(re.split("[-_]", suite)[0], "")


def model_title(model: str) -> str:
    """Return a name such as "LSTM 42M†" for the authors' vanilla_bllip-lg."""
    kind, _, corpus = model.removesuffix("-pretrained").partition("_bllip-")
    size = _TOKENS.get(corpus.partition("-")[0], corpus)
    return f"{_MODELS.get(kind, kind.upper())} {size}".strip() + "†"


def published_accuracies(suites: Iterable[Suite]) -> dict[str, dict[str, float]]:
    """Return each published model's accuracy on those of the suites that a table beside has."""
    names, found = (
        {suite.name: suite.path.parent / PUBLISHED for suite in suites},
        defaultdict[str, dict[str, float]](dict),
    )
    columns = dict.fromkeys(("model", "suite", "accuracy"), ())
    for path in (path for path in dict.fromkeys(names.values()) if path.is_file()):
        for row in parse_sheet(read_text(path), str(path), columns):
            if not re.fullmatch(r"0?\.[0-9]+|[01](\.0*)?", cell := row.cells["accuracy"]):
                raise InputError(f"{row.place}: the accuracy {quote(cell)} is not from 0 to 1")
            if row.cells["suite"] in names:
                found[row.cells["model"]][row.cells["suite"]] = float(cell)
    return dict(found)
