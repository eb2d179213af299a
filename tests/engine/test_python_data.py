"""Lists, trees and data frames as data, and records as results."""

import subprocess
import sys

import nltk
import numpy as np
import pandas as pd
import pytest

from groundtree import engine
from groundtree.engine.corpora.treebank import parse_typed
from groundtree.engine.events import Note
from groundtree.engine.results import Column, Table

AWKWARD = [
    *("Text, please", "sentence", 'He said, "no", and\tleft.', "two\nlines", "=SUM(A1) is odd"),
    *("*The dog bark.", "Total: 3", "1984", "((Laughs)) that is it", "# a | b"),
    *("This long sentence runs on to the end of its line,", "and this one seems to finish it."),
]
TREES = [
    "(S (NP (DT The) (NN dog)) (VP (VBZ barks)))",
    "(S\n (NP (PRP It))\n\n (VP (VBZ rains) (ADVP (RB now))))",
    "(S (NP (PRP I)) (VP (VBP go)))",
]


def letters(texts):
    return ["".join(text.split()) for text in texts]


@pytest.mark.parametrize(
    ("model", "column"), [("rnng-disc", "sentence"), ("beam-tree-sst", "input")]
)
def test_each_element_is_one_input(model, column):
    for sentences in (AWKWARD, AWKWARD[8:9]):
        records = engine.predict(model, sentences).records()
        assert letters(record[column] for record in records) == letters(sentences)


def test_words_come_back_as_they_were_given():
    words = pd.DataFrame(engine.predict("ngram", AWKWARD).records())
    assert words.groupby("sentence_id")["word"].agg(list).tolist() == [s.split() for s in AWKWARD]
    assert words["surprisal"].dtype == float


def test_a_list_gives_the_lines_that_a_file_does(tmp_path):
    sentences = ["The dog barks.", "=It rains, he said."]
    (file := tmp_path / "two.txt").write_text("\n".join(sentences))
    assert engine.predict("ngram", pd.Series(sentences)) == engine.predict("ngram", file)
    assert engine.predict("ngram", ["1984"]).records()[0]["word"] == "1984"


def test_a_story_keeps_its_lines():
    story = "Sally entered the kitchen\n\nSally placed the milk in the pantry\nWhere is the milk?"
    records = engine.predict("belief-tracker", [story, story]).records()
    assert [(r["place"], r["answer"]) for r in records] == [
        ("row 1", "pantry"),
        ("row 2", "pantry"),
    ]


def test_a_data_frame_is_read_as_its_file_and_keeps_its_values(tmp_path):
    sheet = pd.DataFrame(
        {
            "item": [1, 1, 2, 2],
            "condition": ["grammatical", "ungrammatical"] * 2,
            "code": ["7", "8", None, "9"],
            "rating": [6.5, 2, np.nan, 1],
            "sentence": ["It rains.", "It rain.", 'We say "no",\ntoo.', 'We says "no", too.'],
        }
    )
    sheet.to_csv(file := tmp_path / "sheet.csv", index=False)
    scores = engine.evaluate("ngram", file)
    for data in (sheet, sheet.set_index("item"), sheet.to_dict("records"), sheet.to_dict("list")):
        assert engine.evaluate("ngram", data) == scores
    assert pd.DataFrame(scores.records()).loc[0, "n"] == 2
    words = pd.DataFrame(engine.predict("ngram", sheet).records())
    firsts = words[words["position"] == 1].reset_index()
    pd.testing.assert_frame_equal(firsts[sheet.columns], sheet)
    assert engine.predict("ngram", file).records()[0]["rating"] == 6.5


def test_trees_of_every_kind_are_scored():
    parses = engine.predict("rnng-disc", TREES)
    f1 = engine.evaluate("rnng-disc", pd.DataFrame({"id": [1, 2, 3], "parse": TREES}))["f1"]
    for gold in (map(nltk.Tree.fromstring, TREES), [parse_typed(t, "")[0] for t in TREES], TREES):
        assert engine.score(gold, pd.DataFrame(parses.records()))["f1"] == f1
    bracket = nltk.Tree("NP", [nltk.Tree("SYM", ["("]), ("dog", "NN")])
    assert engine.search("NP", bracket).records()[0]["sentence"] == "( dog"


def test_a_failed_parse_is_named_by_its_row():
    events = []
    assert engine.score(TREES, [TREES[0], None, TREES[2]], listener=events.append)["n"] == 2
    notes = [event.text for event in events if isinstance(event, Note)]
    assert "predicted: 2 trees; left out 1 with no parse (row 2)" in notes


@pytest.mark.parametrize(
    ("model", "data", "message"),
    [
        ("ngram", [], "the data is empty"),
        ("ngram", ["One.", None], "row 2 of the data is empty"),
        ("ngram", ["One.", "Two.", "so " * 600], "row 3: the sentence is longer"),
        ("ngram", [("One.", "good")], "row 1 of the data is of type tuple"),
        ("ngram", [{"foo": "a b", "bar": 1}], "the data: no column is called sentence"),
        ("rnng-disc", [TREES[1], TREES[0][:-1], TREES[2]], "row 2 of the data: this tree is never"),
        ("rnng-disc", [TREES[0], "A sentence."], "row 2 of the data: 'A sentence.' is not a tree"),
        ("beam-tree-sst", [{"text": "a\nb", "label": 1}, {"text": "c"}], "row 2: this row has no"),
    ],
)
def test_a_message_names_the_row_and_no_file(model, data, message):
    with pytest.raises(engine.InputError) as raised:
        engine.evaluate(model, data)
    assert str(raised.value).startswith(message)
    assert ".csv" not in str(raised.value)


def test_records_hold_plain_values():
    table = Table(tuple(map(Column, "aabc")), (("=A1", np.float32(0.5), "", float("nan")),))
    assert table.records() == [{"a": "=A1", "a_": 0.5, "b": None, "c": None}]
    assert type(table.records()[0]["a_"]) is float


def test_lists_need_no_pandas():
    code = f"from groundtree import engine; engine.score({TREES}, {TREES}).records()"
    check = "import sys; sys.exit('pandas' in sys.modules)"
    assert not subprocess.run([sys.executable, "-c", f"{code}; {check}"], check=False).returncode
