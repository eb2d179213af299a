"""Reading one typed sentence, and comparing its parse with a gold tree or another model's."""

from collections.abc import Callable, Sequence
from itertools import compress
from pathlib import Path

from groundtree.engine.corpora.tokenize import split_sentences
from groundtree.engine.corpora.treebank import is_tree, parse_typed
from groundtree.engine.errors import InputError, counted, some
from groundtree.engine.events import Inspected, Verdict
from groundtree.engine.labs.parsing.data import Words
from groundtree.engine.labs.parsing.settings import MAX_WORDS, InputOptions
from groundtree.engine.model import Query
from groundtree.engine.normalization import normalize_text
from groundtree.engine.results import Comparison, ParseTree, Result
from groundtree.engine.trees.scoring import PROTOCOLS, Counts, first_difference, match_brackets
from groundtree.engine.trees.tree import Tree, unescape

# A model's tree, its other results by view, and a line on the tree's probability.
ParseResults = tuple[ParseTree, dict[str, Result], str]

_MAX_CHARACTERS = 200_000
_MOST_CHILDREN = 8


def check_length(words: Sequence[str], place: str = "") -> None:
    if len(words) > MAX_WORDS:
        problem = f"this sentence has {len(words):,} words; the limit is {MAX_WORDS}"
        advice = "put one sentence on each line, or set max_length to leave long ones out"
        raise InputError(f"{place}: {problem}; {advice}" if place else problem)


def _read_input(query: Query, options: InputOptions) -> tuple[Words, list[Tree]]:
    """Return the words, and the trees given with them: none, gold, or gold and predicted."""
    if len(query.text) + len(query.gold) > _MAX_CHARACTERS:
        raise InputError(f"the input is far longer than the limit of {MAX_WORDS} words")
    trees = parse_typed(query.text, "input", most=2) if is_tree(query.text) else []
    words = trees[0].words if trees else split_sentences([query.text], options.tokenize)[0]
    if not words or not query.text.strip():
        raise InputError("the sentence is empty")
    if query.gold:
        (gold,) = parse_typed(query.gold, "gold")
        typed = tuple(map(unescape, words))
        # If only the spaces or the typography differ, the gold tree's words stand.
        if normalize_text("".join(gold.plain_words)) != normalize_text("".join(typed)):
            raise InputError(f"the words differ: {first_difference(gold.plain_words, typed)}")
        words, trees = gold.words, [gold, *trees[1:]]
    check_length(words)
    return words, trees


def _top_rule(tree: Tree) -> str:
    """Return the highest rule that branches, such as S → NP VP, which outlines the parse."""
    depth, children = 0, list[str]()
    whole = [span for span in tree.spans if span.end - span.start == len(tree.words)]
    for visit, index in tree.walk():
        if visit != "close" and depth == len(whole):
            is_word = visit == "word"
            children.append(tree.plain_words[index] if is_word else tree.spans[index].label)
        depth += {"open": 1, "word": 0, "close": -1}[visit]
    if len(children) > _MOST_CHILDREN:
        children[_MOST_CHILDREN - 1 :] = ["…"]
    return f"{whole[-1].label} → {' '.join(children)}" if whole else " ".join(children)


def _scored(counts: Counts) -> Verdict:
    text = f"F1 {100 * counts.f1:.1f}"
    missed, extra = counts.gold - counts.matching, counts.predicted - counts.matching
    if missed or extra:
        return Verdict(text, "wrong", f"{counted(missed, 'gold bracket')} missed, {extra} extra")
    return Verdict(text, "right", "every bracket matches")


def inspect_sentence(
    parse: Callable[[Words], ParseResults],
    query: Query,
    options: InputOptions,
    rival: Inspected | None,
) -> Inspected:
    words, given = _read_input(query, options)
    protocol, name = PROTOCOLS[options.protocol], Path(query.model).name
    if len(given) == 2:  # someone else's parse: there is no derivation of ours to show
        tree, name, results = given[1], "predicted", dict[str, Result]()
        if tree.plain_words != given[0].plain_words:
            difference = first_difference(given[0].plain_words, tree.plain_words)
            raise InputError(f"the words differ: {difference}")
        parse_tree = ParseTree(tree, ("",) * len(words))
        summary = "two given trees; no model was run"
    else:
        parse_tree, results, summary = parse(words)

    tree, read_as, summaries = parse_tree.tree, parse_tree.read_as, [summary]
    tree_results: dict[str, Result] = {"tree": parse_tree}
    verdict = Verdict(_top_rule(tree), "plain")
    references = {"gold": (given[0], "gold")} if given else {}
    if rival and isinstance(other := rival.results["tree"], ParseTree):
        references["versus"] = other.tree, Path(query.compare).name
    for view, (reference, reference_name) in references.items():
        match = match_brackets(reference, tree, protocol)
        tree_results[view] = Comparison(
            tree, reference, match, protocol.name, read_as, (name, reference_name)
        )
        if not match.skipped:
            f1 = 100 * match.counts.f1
            summaries.append(f"F1 {f1:.1f} against {reference_name} ({protocol.name})")
            if view == "gold":
                verdict = _scored(match.counts)
    if unknown := list(compress(tree.plain_words, read_as)):
        summaries.append(f"unknown: {some(list(dict.fromkeys(unknown)))}")
    return Inspected(
        tree_results | results,
        " · ".join([counted(len(words), "word"), *summaries]),
        " ".join(tree.plain_words) if given else query.text,
        given[0].brackets() if given else "",
        tree.brackets(),
        verdict=verdict,
        joint=("versus", "tree", "gold") if len(given) == 2 else ("versus",),
    )
