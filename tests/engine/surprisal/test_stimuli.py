"""From a file of stimuli to rows and condition means."""

import csv
import json

import numpy as np
import pytest
from scipy import stats

from groundtree import engine
from groundtree.engine import jobs
from groundtree.engine.corpora.minimal_pairs import read_stimuli
from groundtree.engine.corpora.prose import read_prose
from groundtree.engine.events import Progress
from groundtree.engine.labs.syntax.results import align_tokens
from groundtree.engine.surprisal.statistics import means_of, rate_of

CLEAN = """item,condition,code,sentence
1,grammatical,-0.5,"Well, the dog doesn't bark."
1,ungrammatical,0.5,"Well, the dog don't bark."
2,grammatical,-0.5,The zorbs near the house are old.
2,ungrammatical,0.5,The zorbs near the house is old.
3,grammatical,-0.5,The men were here.
3,ungrammatical,0.5,The men was here.
"""
SAVED = "\ufeffStimuli\r\n\r\nITEM;Condition;Code;Sentence;\r\n" + "".join(
    ";".join(row) + ";\r\n;;;;\r\n" for row in list(csv.reader(CLEAN.splitlines()))[1:]
)


@pytest.fixture
def write(tmp_path):
    def written(text, name="stimuli.csv"):
        (tmp_path / name).write_bytes(text.encode())
        return str(tmp_path / name)

    return written


def rows_of(model, path, **options):
    return list(csv.DictReader(engine.predict(model, path, **options)))


def report_of(path, **options):
    return list(jobs.evaluation("ngram", path, options, 0, "cpu"))[-1]


@pytest.mark.parametrize("model", ["lstm-lm", "rnng"])
def test_a_sheet_as_saved_gives_what_a_clean_one_does(model, write):
    rows = rows_of(model, write(CLEAN))
    assert rows == rows_of(model, write(SAVED))
    assert [row["word"] for row in rows[:5]] == ["Well,", "the", "dog", "doesn't", "bark."]
    assert (rows[0]["item"], rows[0]["code"], rows[3]["read_as"]) == ("1", "-0.5", "does n't")
    assert {row["word"] for row in rows if row["unknown"] == "1"} == {"zorbs"}
    assert ("beam" in rows[0]) == (model == "rnng")


def test_words_are_the_sums_of_their_tokens_and_progress_is_told(write):
    words, tokens = (rows_of("ngram", write(CLEAN), rows=unit) for unit in ("words", "tokens"))
    parts = [float(row["surprisal"]) for row in tokens[4:6]]
    assert [row["word"] for row in tokens[4:6]] == ["does", "n't"]
    assert float(words[3]["surprisal"]) == pytest.approx(sum(parts), abs=1e-3)
    events = jobs.prediction("ngram", write(CLEAN), {"beside": "lstm-lm"}, "cpu")
    told = [(e.done, e.total) for e in events if isinstance(e, Progress)]
    assert told == sorted(told) and (3, 6) in told and told[-1] == (6, 6)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("item,condition,sentence\n1,a,The dog | barks | now.\n", "1 1 2 3"),
        ("item,condition,region 2,region 1,r3\n1,a,barks,The dog,now.\n", "1 1 2 3"),
        ("item,condition,region,text\n1,a,2,barks\n1,a,1,The dog\n1,a,3,now.\n", "1 1 2 3"),
        ("item,sentence,target\n1,The dog barks now.,barks\n", "before before critical after"),
        ("item,sentence,critical\n1,The dog barks now.,2-3\n", "before critical critical after"),
    ],
)
def test_every_way_of_giving_regions(text, names, write):
    rows = rows_of("ngram", write(text))
    assert " ".join(row["region"] for row in rows) == names
    plain = rows_of("ngram", write("The dog barks now.", "plain.txt"))
    assert [row["surprisal"] for row in rows] == [row["surprisal"] for row in plain]


def test_columns_that_clash_with_ours_are_kept(write):
    (row,) = rows_of("ngram", write("word,model,x,x,sentence\na,b,c,d,Yes\n"))
    assert [row[name] for name in ("input_word", "model", "x", "x_", "word")] == [*"abcd", "Yes"]


def test_means_effects_and_accuracy_follow_from_the_rows(write):
    totals = np.zeros(6)
    for row in rows_of("ngram", write(CLEAN)):
        totals[int(row["sentence_id"]) - 1] += float(row["surprisal"])
    good, bad = totals[::2], totals[1::2]
    report = report_of(write(CLEAN), intervals="between")
    assert (report.metrics["n"], report.metrics["known_pairs"]) == (3, 2)
    assert report.metrics["accuracy"] == np.mean(bad > good)
    (series,) = report.results["Means"].series
    wanted = stats.ttest_1samp(bad, 0).confidence_interval()
    assert (series.low[1], series.y[1]) == pytest.approx((wanted.low, bad.mean()), abs=1e-2)
    paired = stats.ttest_rel(bad, good).confidence_interval()
    assert report.results["Effects"].rows[0][4:6] == pytest.approx(paired, abs=1e-2)
    assert "unknown words there: 2 of 6" in report.results["Means"].caption


def test_intervals():
    first, second = {"a": 1.0, "b": 5, "c": 9}, {"a": 2.0, "b": 8, "c": 10}
    within = means_of({1: first, 2: second}, within=True)[1]
    paired = stats.ttest_rel(list(second.values()), list(first.values())).confidence_interval()
    assert within.high - within.low == pytest.approx((paired.high - paired.low) / 2**0.5)
    wilson = stats.binomtest(3, 10).proportion_ci(method="wilson")
    assert rate_of([True] * 3 + [False] * 7)[1:3] == pytest.approx(wilson, abs=1e-6)


def test_sentences_that_are_read_alike_are_a_tie(write):
    metrics = report_of(write("good,bad\nIt didn't zorb.,It didn’t zorb.\n")).metrics
    assert (metrics["ties"], metrics["accuracy"], metrics["known_accuracy"]) == (1, 0, None)


def test_the_published_formats(write):
    pair = {"sentence_good": "Dogs bark.", "sentence_bad": "Dogs barks.", "UID": "x"}
    write("1\tbark\tbarks\t0\n", "l.gold")
    table = "form\tclass\ttype\tprefix\tn_attr\nbark\tcorrect\toriginal\tDogs\t0\n"
    for text, name in (
        (json.dumps(pair), "b.jsonl"),
        ("plur_MS\tdogs bark\tdogs barks\n", "m.tsv"),
        ("dogs bark . <eos>\n", "l.text"),
        (table + "barks\twrong\toriginal\tDogs\t0\n", "g.tab"),
    ):
        rows = read_stimuli(write(text, name)).rows
        assert [row.sentence.tokens[:2] for row in rows] == [("Dogs", "bark"), ("Dogs", "barks")]
        assert [row.cells["condition"] for row in rows] == ["grammatical", "ungrammatical"]


def test_the_lstm_beats_chance_on_published_pairs(data):
    found = engine.evaluate("lstm-lm", "agreement_gulordava")
    assert (found["n"], "accuracy_original" in found) == (410, True)
    assert (
        engine.evaluate("lstm-lm", "blimp/determiner_noun_agreement_1.jsonl.gz")["accuracy"] > 0.65
    )


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("item,words\n1,A dog.\n", {}, r"stimuli.csv:1: no column is called sentence"),
        ("item,sentence\n1,A dog.\n2,\n", {}, r"stimuli.csv:3: the sentence is empty"),
        ("item,sentence\n1,Well, no.\n", {}, r"stimuli.csv:2: 3 cells"),
        ("sentence\n" + "a " * 600, {}, r"stimuli.csv:2: .* limit of 500"),
        (CLEAN, {"region": "verb"}, "no region is called 'verb'"),
        (CLEAN, {"by": "list"}, "no column is called 'list'; the data has item, condition"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_bad_stimuli(text, options, message, write):
    with pytest.raises(engine.InputError, match=message):
        engine.evaluate("ngram", write(text), **options)


def test_shared_words_stand_in_one_column():
    sentences = [text.split() for text in ("a b c d", "A x y c d", "a b d")]
    assert align_tokens(sentences) == [[0, 1, 3, 4], [0, 1, 2, 3, 4], [0, 1, 4]]


def test_a_book_is_read_by_sentences():
    text = 'Mr. Brown\nleft. "Why?" she asked.\n\n"He is _ill_. Go!"\n'
    assert [(line, " ".join(words)) for line, words in read_prose(text)] == [
        (1, "Mr. Brown left ."),
        (1, '" Why ? " she asked .'),
        (4, "He is ill ."),
        (4, "Go !"),
    ]
