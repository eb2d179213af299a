"""How Hu et al. (2020) score their suites, and what their models scored.

Hu, Gauthier, Qian, Wilcox and Levy, A systematic assessment of syntactic generalization in neural
language models.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from groundtree.engine.corpora.stimuli import Suite
from groundtree.engine.corpora.suites import PUBLISHED
from groundtree.engine.corpora.text import filled_lines
from groundtree.engine.errors import InputError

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
_ROW = re.compile(r"(?P<model>[^,]+),(?P<suite>[^,]+),(?P<accuracy>0?\.[0-9]+|[01](\.0*)?)")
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
    tables = {suite.name: suite.path.parent / PUBLISHED for suite in suites}
    found = defaultdict[str, dict[str, float]](dict)
    for path in filter(Path.is_file, dict.fromkeys(tables.values())):
        for place, line in islice(filled_lines(path), 1, None):
            if not (row := _ROW.fullmatch(line)):
                raise InputError(f"{place}: expected a model, a suite and an accuracy from 0 to 1")
            if row["suite"] in tables:
                found[row["model"]][row["suite"]] = float(row["accuracy"])
    return dict(found)
