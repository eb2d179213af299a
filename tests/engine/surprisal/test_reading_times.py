"""Tables with a word a row: how they are read, measured, fitted and drawn."""

import csv
import random
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from printed import faults

import tiny_transformers
from groundtree.engine.corpora import word_rows
from groundtree.engine.corpora.reading_times import holds_reading_times, read_reading_times
from groundtree.engine.corpora.stimuli import Sentence
from groundtree.engine.errors import InputError
from groundtree.engine.events import Listed, Output, Report, run_to_end
from groundtree.engine.labs.syntax.experiments import reading_times as experiment
from groundtree.engine.recognizing import recognize
from groundtree.engine.surprisal.language import bits, load_language_model, score
from groundtree.engine.surprisal.measures import word_features
from groundtree.engine.surprisal.options import SurprisalOptions
from groundtree.engine.surprisal.reading import commands
from groundtree.engine.surprisal.reading.study import fitting
from groundtree.engine.surprisal.report import NamedModel
from groundtree.engine.workspaces import codec
from groundtree.explorer.export import Figure
from groundtree.explorer.export.page import Page

OPTIONS = SurprisalOptions()
TEXTS = ("The", "mean", "rose,", "slowly."), ('"No', "total", "fell", 'today."')
WORDS = "a cat dog saw the old man near green river quickly because nobody expected winter"


@pytest.fixture
def write(tmp_path):
    def writing(text, name="times.csv"):
        (tmp_path / name).write_text(text, "utf-8")
        return str(tmp_path / name)

    return writing


@pytest.fixture(scope="module")
def ngram():
    return NamedModel("ngram", 2, load_language_model("ngram"), "", is_comparable=True)


def table(header, row, shuffled=True):
    """Return TEXTS as two participants read them, with tabs and bare quotes."""
    rows = [
        row.format(s=s, i=i, n=n, z=n - 1, w=word, t=300 + 10 * s + n, text=" ".join(text))
        for s in (1, 2)
        for i, text in enumerate(TEXTS, 1)
        for n, word in enumerate(text, 1)
    ]
    if shuffled:
        random.Random(0).shuffle(rows)
    return "\n".join([header, *rows]).replace("|", "\t")


def texts_of(data):
    return tuple(text.words for text in data.texts)


def stories(sentences, participants):
    """Return rows of made-up stories, with times that have nothing to do with them."""
    rng, rows = random.Random(0), ["subject,item,zone,word,RT"]
    for item in (1, 2):
        drawn = (" ".join(rng.choices(WORDS.split(), k=8)) for _ in range(sentences))
        words = " ".join(f"{sentence.capitalize()}." for sentence in drawn).split()
        for who in range(participants):
            rows += (
                f"{who},{item},{n},{w},{rng.randint(200, 500)}" for n, w in enumerate(words, 1)
            )
    return "\n".join(rows)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("WorkerId|item|zone|RT|word|meanItemRT", "{s}|{i}|{n}|{t}|{w}|1"),
        (
            "Participant_ID|Text_ID|Word_Number|Word|IA_ID|IA_LABEL|IA_FIRST_RUN_DWELL_TIME",
            "{s}|{i}|NA|NA|{n}|{w}|{t}",
        ),
        ("PP_NR|PART|TRIAL|WORD_ID_WITHIN_TRIAL|WORD|WORD_GAZE_DURATION", "{s}|{i}|5|{n}|{w}|{t}"),
        ("uniform_id|trialid|sentnum|ianum|ia|dur|firstrun.dur", "{s}|{i}|1|{n}|{w}|9|{t}"),
        ("Participant|Itemno|WNUM|WORD|POS|First_pass_dur", "{s}|{i}|{n}|{w}|NN|{t}"),
        ("Time|MD5|Type|item|WordPosition|EachWord|RT|Sentence", "7|{s}|c{i}|1|{n}|{w}|{t}|{text}"),
        ("subject|word_num|word|distractor|rt|sentence", "{s}|{z}|{w}|x|{t}|{text}"),
        ("subject|sentence_id|position|text|reading time", "{s}|{i}|{n}|{w}|{t}"),
    ],
)
def test_usual_headings(write, header, row):
    path = write(table(header, row), "times.tsv")
    assert holds_reading_times(path)
    data = read_reading_times(path)
    assert sorted(texts_of(data)) == sorted(TEXTS)
    assert data.times().tolist() == (311 + 10 * data.participants + data.indices % 4).tolist()


@pytest.mark.parametrize(
    "text",
    [
        "item,condition,sentence,word,position,RT\n1,a,The old man fell.,man,3,300\n",
        "item,condition,region,text\n1,a,1,The\n1,a,2,man\n",
        "good,bad,word,position,item\nHe is here.,He are here.,is,2,1\n",
        "word,frequency\ndog,3\ncat,4\n",
        "subject,item,word,RT\n1,1,dog,500\n1,2,cat,600\n1,3,cow,550\n",
        "word,pos,item\ndog,NN,1\nrun,VB,2\n",
    ],
)
def test_other_tables_are_not_taken(write, text):
    assert not holds_reading_times(write(text))


def test_folders_workbooks_and_choices(write, tmp_path, logged):
    assert not holds_reading_times("agreement-pairs")
    untimed = write(table("word|zone|item", "{w}|{n}|{i}"), "all.tok")
    with pytest.raises(InputError, match="no column holds reading times"):
        read_reading_times(untimed).times()
    for name in ("a.tsv", "b.tsv"):
        path = write(table("word|zone|item|RT", "{w}|{n}|{i}|{t}"), name)
    assert recognize(path, "parsing")[1] == "lstm-lm"
    data, log = logged(read_reading_times, str(tmp_path))
    assert (texts_of(data), set(data.participants), len(data.places)) == (TEXTS, {0, 1}, 32)
    assert "with no times (all.tok)" in log
    book = openpyxl.Workbook()
    for row in (["A title"], [], ["Wort", "Nr", "Zeit"], ["Hund.", 2, 0.4], ["Der", 1, 0.3]):
        book.active.append(row)
    book.save(tmp_path / "times.xlsx")
    name = f"{tmp_path / 'times.xlsx'}:word=Wort,position=Nr,rt=Zeit"
    assert holds_reading_times(name)
    data = read_reading_times(name)
    assert (data.words, data.times().tolist()) == (["Der", "Hund."], [400, 300])


def test_order_without_positions_or_by_sentence(write):
    text = table("subject|item|word|RT", "{s}|{i}|{w}|{t}", shuffled=False)
    assert texts_of(read_reading_times(write(text, "a.tsv"))) == TEXTS
    with pytest.raises(InputError, match=r"tsv:10: word 2 of item '1' is 'mean', but 'rose,'"):
        read_reading_times(write(text.replace("1\t1\tmean\t312\n", ""), "a.tsv"))
    by_sentence = table("story|sentence|word_in_sentence|word", "x|{i}|{n}|{w}")
    (story,) = read_reading_times(write(by_sentence, "a.tsv")).texts
    assert (story.words, story.gaps) == (TEXTS[0] + TEXTS[1], ())
    crossed = write(table("item|verb|zone|word", "1|v{i}|{n}|{w}"), "a.tsv")
    with pytest.raises(InputError, match="--set condition=A,B"):
        read_reading_times(crossed)
    assert texts_of(read_reading_times(crossed, condition=["verb"])) == TEXTS


def test_oddities_are_logged(write, logged):
    rows = "1,1,The,NA\n1,2,mean,300\n,3,of it,0\n1,5,rose.,.\n1,6,,200\n9,40,Total,500"
    data, log = logged(read_reading_times, write(f"item,zone,word,RT\n{rows}"))
    assert (data.words, data.texts[0].gaps) == (["The", "mean", "of it", "rose."], (3,))
    for phrase in ("before position 5 of item 1", "1 cell of several", "position (lines 6, 7)"):
        assert phrase in log
    times, log = logged(data.times)
    assert np.nansum(times) == 300
    assert "2 with no time (lines 2, 5), 1 with a time of 0 or less (line 4)" in log


def test_limits_and_bad_cells(write, monkeypatch):
    with pytest.raises(InputError, match=r"csv:3: the time 'slow' is not a number"):
        read_reading_times(write("zone,word,RT\n1,a,3\n2,b,slow\n3,c,4")).times()
    with pytest.raises(InputError, match=r"csv:2: 4 cells where the table has 3"):
        read_reading_times(write("zone,word,RT\n1,a,,3"))
    monkeypatch.setattr(word_rows, "MAX_ROWS", 10)
    with pytest.raises(InputError, match="more than 10 rows"):
        read_reading_times(write(stories(1, 1)))


def predicted(models, path, options=OPTIONS):
    outputs = (e for e in commands.predicting(models, path, options) if isinstance(e, Output))
    return list(csv.reader(line for output in outputs for line in output.lines))


def test_predict_keeps_the_rows(write, ngram):
    text = ",Word,Zone,Surprisal,note,note\n1,fell.,3,007,a,b\n2,,4,,,\n3,The old,1,,,\n4,man,2,,,"
    other = replace(ngram, name="other")
    options = SurprisalOptions(measures="length")
    header, *rows = predicted([ngram, other], write(text), options)
    assert [row[:6] for row in (header, *rows)] == list(csv.reader(text.split("\n")))
    assert header[6:] == [
        "ngram_surprisal",
        "unknown",
        "other_surprisal",
        "other_unknown",
        "length",
    ]
    expected = bits(*score(ngram.model, [Sentence.of("The old man fell.")]))
    assert rows.pop(1)[6:] == [""] * 5
    assert [float(row[6]) for row in rows] == pytest.approx(
        [expected[3:5].sum(), expected[:2].sum(), expected[2]], abs=1e-3
    )


def test_a_story_is_running_text(write, tmp_path):
    tiny_transformers.build(tmp_path / "tiny", "causal", WORDS.split())
    entry = NamedModel("tiny", 4, load_language_model(str(tmp_path / "tiny")), "", True)
    _, *rows = predicted([entry], write(stories(12, 1)))  # longer than its context
    (whole,) = score(entry.model, [Sentence.of(" ".join(row[3] for row in rows[:16]))])
    assert sum(float(row[5]) for row in rows[:16]) == pytest.approx(
        bits(whole)[:-1].sum(), abs=0.01
    )
    assert all(float(row[5]) > 0 for row in rows)


@pytest.fixture
def simulated(write):
    """Times with 4 ms a bit on the word and 2 on the next, from readers of different speeds."""
    data, rng = read_reading_times(write(stories(25, 4))), np.random.default_rng(0)
    surprisal, at = rng.gamma(3, 2, len(data.words)), data.indices
    times = 200 + 60 * data.participants + 4 * surprisal[at] + 2 * surprisal[at - 1]
    times += 5 * word_features(data.words)["length"][at] + rng.normal(0, 20, len(at))
    times[rng.random(len(at)) < 0.2] = np.nan
    return data, times, surprisal


def test_a_known_slope_is_found_and_controls_gain_nothing(simulated):
    data, times, surprisal = simulated
    surprisals = {"true": surprisal, "noise": surprisal[::-1]}
    study = run_to_end(fitting(data, times, surprisals, OPTIONS, 0))
    true, noise = study.fits.values()
    assert [slope.mean for slope in true.effect.by_lag] == pytest.approx([4, 2, 0], abs=0.4)
    assert true.effect.total.low < 6 < true.effect.total.high
    assert true.gain.low > 0.15
    assert max(noise.gain.low, study.shuffled.low) < 0
    assert max(noise.gain.high, study.shuffled.high) < 0.02


def test_the_fit_equals_least_squares_with_dummies(simulated):
    data, times, surprisal = simulated
    study = run_to_end(fitting(data, times, {"m": surprisal}, OPTIONS, 3))
    is_kept = ~np.isnan(times) & (data.indices % 200 >= 2)
    y, at, folds = times[is_kept], data.indices[is_kept], study.observations.folds(10, 3)
    assert len(set(zip(at, folds, strict=True))) == len(set(at))
    columns = [
        v[at - lag] for v in (*word_features(data.words).values(), surprisal) for lag in range(3)
    ]
    full = np.column_stack([np.eye(4)[data.participants[is_kept]], *columns])

    def log_likelihood(x, test):
        weights = np.linalg.lstsq(x[~test], y[~test])[0]
        squares = (y - x @ weights) ** 2
        variance = squares[~test].mean()
        return -0.5 * (np.log(variance) + squares[test] / variance).sum()

    tests = [folds == fold for fold in range(10)]
    gain = sum(log_likelihood(full, t) - log_likelihood(full[:, :-3], t) for t in tests) / len(y)
    assert study.fits["m"].gain.mean == pytest.approx(gain)
    assert study.fits["m"].effect.total.mean == pytest.approx(
        np.linalg.lstsq(full, y)[0][-3:].sum()
    )


def evaluated(models, path, **options):
    events = list(commands.evaluating(models, path, SurprisalOptions(**options), 0))
    assert isinstance(events[-1], Report)
    return events[-1], next(event for event in events if isinstance(event, Listed))


def test_evaluate(write, ngram, logged):
    header, *rows = stories(3, 2).split("\n")
    report, listed = evaluated([ngram], write(stories(3, 2)))
    assert report.metrics["n"] == 2 * 2 * 22
    assert listed.inputs[0].split() == [row.split(",")[3] for row in rows[:8]]
    backwards, _ = evaluated([ngram], write("\n".join([header, *rows[::-1]])))
    assert backwards.metrics == pytest.approx(report.metrics)
    rows = [row for row in rows if ",1,10," not in row] + [
        "0,2,5,{},9000".format(rows[52].split(",")[3])
    ]
    (trimmed, _), log = logged(evaluated, [ngram], write("\n".join([header, *rows])), max_rt=3000)
    assert trimmed.metrics["n"] == report.metrics["n"] - 2 * 3
    assert "1 over 3,000 ms" in log
    with pytest.raises(InputError, match="12 words can be fitted"):
        evaluated([ngram], write(stories(1, 2)))
    for excerpt, message in (("7", "no item is called '7'"), ("1:90-99", "holds 0 words")):
        with pytest.raises(InputError, match=message):
            evaluated([ngram], write(stories(3, 2)), excerpt=excerpt)


@pytest.mark.usefixtures("qapp")
def test_views_fit_a_column_and_give_a_finding(write, ngram):
    models = [ngram, replace(ngram, name="a run with a long name", style=5)]
    report, _ = evaluated(models, write(stories(8, 3)), excerpt="2:5-44")
    assert report.results["Along the text"].positions == tuple(range(5, 45))
    summary = experiment.summary_of(report, [entry.name for entry in models])
    finding = experiment.finding(summary)
    assert (
        f"gains {report.metrics['delta_log_likelihood']:.3f}".replace("-", "−") in finding.sentence
    )
    for title, result in (report.results | summary.results | {"": finding.chart}).items():
        assert codec.decode(codec.encode(result)).csv() == result.csv()
        assert not faults(Page(Figure({title: result}, width="column"))), title
