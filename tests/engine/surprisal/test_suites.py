"""SyntaxGym's suites, and predictions for a sheet."""

import csv
import json
from collections import Counter
from pathlib import Path

import pytest

from groundtree import engine
from groundtree.engine import jobs
from groundtree.engine.corpora.minimal_pairs import read_stimuli
from groundtree.engine.corpora.stimuli import Sentence
from groundtree.engine.errors import InputError
from groundtree.engine.events import Listed, Note
from groundtree.engine.model import Query
from groundtree.engine.surprisal.suites.formulas import Reference, parse_formula

NPZ = str(Path(__file__).parents[2] / "data" / "cases" / "garden-path-npz.csv")
AGREES = "(2;%good%) < (2;%bad%)"
# The last item has its verbs the wrong way round.
ITEMS = [("The man", "is", "are"), ("They", "were", "was"), ("She", "have", "has")]


def suite(name, *formulas, items=ITEMS, metric="sum"):
    def condition(name, *texts):
        regions = [{"region_number": n, "content": text} for n, text in enumerate(texts, 1)]
        return {"condition_name": name, "regions": regions}

    def item(number, start, good, bad):
        verbs = {"good": good, "bad": bad}.items()
        conditions = [condition(name, start, verb, "", ", I think .") for name, verb in verbs]
        return {"item_number": number, "conditions": conditions}

    return {
        "meta": {"name": name, "metric": metric},
        "region_meta": {"1": "subject", "2": "verb", "3": "gap", "4": "end"},
        "predictions": [{"type": "formula", "formula": text} for text in formulas],
        "items": [item(number, *each) for number, each in enumerate(items, 1)],
    }


@pytest.fixture
def save(tmp_path):
    def saved(content):
        path = tmp_path / f"{content['meta']['name']}.json"
        path.write_text(json.dumps(content, indent=1), "utf-8-sig", newline="\r\n")
        return str(path)

    return saved


def events_of(path, **options):
    return list(jobs.evaluation("lstm-lm", str(path), options, 0, "cpu"))


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("[(1;%a%) - (1;%b%)] > 0", True),
        ("((1;%a%)-(1;%b%))>((1;%b%) + 0.5)", False),
        ("(1;%a%) - (1;%b%) - 1 = 0", True),
        ("(1;%a%) - [(1;%b%) - 1] = 2.0009", True),
        ("(1;%a%) = 3.002", False),
        ("-(1;%a%) < -2.5", True),
        ("(1;%a%) > 2.99999", False),
        ("1 > 0 | 0 > 1 & 0 > 1", True),
        ("[1 > 0 | 0 > 1] & 0 > 1", False),
    ],
)
def test_formulas(text, holds):
    assert parse_formula(text).holds({Reference("1", "a"): 3, Reference("1", "b"): 2}) is holds


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("__import__('os').getcwd()", "expected a region"),
        ("(2;%good%)", "expected <, > or = at the end"),
        ("(2;good) > 1", "between per cent signs"),
        ("[(2;%good%) > 1", "expected ]"),
        ("[(2;%good%) > 1] + 1 > 0", "cannot be added"),
        ("1 < (2;%good%) < 3", "expected & or"),
        ("[" * 500, "nest more than"),
        ("1 > 0", "names no region"),
        ("(9;%good%) > 1", "no region is called '9'"),
        ("(2;%ugly%) > 1", "no condition is called 'ugly'; the data has good; bad"),
    ],
)
def test_a_bad_formula_is_named_with_its_suite(text, message, save):
    with pytest.raises(InputError, match=rf"own\.json: prediction .*{message}"):
        events_of(save(suite("own", text)))


def test_bad_files_are_named_with_the_place(save, tmp_path):
    content = suite("own", AGREES)
    del content["items"][1]["conditions"][1]
    with pytest.raises(InputError, match=r"own\.json: item 2 has no condition 'bad', for '\(2;"):
        events_of(save(content))
    content["items"][2]["conditions"][0]["regions"] = "She has"
    with pytest.raises(InputError, match=r"item '3'.*regions"):
        events_of(save(content))
    for text, message in (('{\n"a",}', "x.json:2: not valid"), ("[]", "not a SyntaxGym suite")):
        (tmp_path / "x.json").write_text(text)
        with pytest.raises(InputError, match=message):
            events_of(tmp_path / "x.json")


def test_words_have_their_places_and_join_as_written(save):
    path = save(suite("own", AGREES))
    assert read_stimuli(path).rows[0].sentence.text == "The man is, I think."
    row = list(csv.DictReader(engine.predict("ngram", path)))[2]
    names = "suite", "item", "condition", "region", "region_name", "word"
    assert [row[name] for name in names] == ["own", "1", "good", "2", "verb", "is"]


def test_a_sentence_is_cut_only_at_a_space():
    sentence = Sentence.of("She can't go, I think.")
    cuts = [sentence.beginning(count).text for count in (0, 2, 4, 7)]
    assert cuts == ["She", "She can't", "She can't go,", sentence.text]
    assert sentence.beginning(2).tokens == ("She", "ca", "n't")


def test_a_folder_gives_the_mean_over_suites_beside_the_published(save, tmp_path):
    never = "(3;%good%) > 0"  # an empty region has no bits
    save(suite("number_x", AGREES))
    save(suite("fgd_hierarchy", AGREES, never, items=ITEMS[:1]))
    save(suite("fgd-embed3", AGREES, never, items=ITEMS[:2]))
    (tmp_path / "notes.json").write_text("{}")
    (tmp_path / "published").mkdir()
    rates = {"number_x": 0.1, "fgd_hierarchy": 0.2, "fgd-embed3": 0.6, "cleft": 1}
    rows = "".join(f"grnn,{name},{rate}\n" for name, rate in rates.items())
    (tmp_path / "published" / "accuracy_by_suite.csv").write_text(f"model,suite,accuracy\n{rows}")
    events = events_of(tmp_path)
    wanted = {"n": 6, "accuracy": 5 / 9, "sg_score": 5 / 6, "published_grnn": 0.3}
    wanted |= {"circuit_agreement": 2 / 3, "accuracy_fgd-embed3": 0, "prediction_1_fgd-embed3": 1}
    assert {name: events[-1].metrics[name] for name in wanted} == pytest.approx(wanted)
    said = " ".join(each.text for each in events if isinstance(each, Note))
    assert "first prediction of fgd_hierarchy" in said and "notes.json" in said
    assert {"suites", "circuits"} < set(jobs.inspected(Query("lstm-lm", f"{tmp_path}/")).results)


@pytest.mark.parametrize(("metric", "combined"), [("sum", sum), ("max", max)])
def test_a_failed_item_shows_why(metric, combined, save):
    path = save(suite("own", f"{AGREES} & (4;%good%) > 0", metric=metric))
    (listed,) = (each for each in events_of(path) if isinstance(each, Listed))
    assert [row[listed.worst_first] for row in listed.rows] == ["pass", "pass", "fail"]
    found = jobs.inspected(Query("lstm-lm", listed.inputs[2]))
    good, bad = found.results["surprisal"].tracks[0].bits
    first, second = found.results["why"].table().rows
    assert first[0] == "1. region 2: good < bad" and (first[3], second[3]) == ("no", "yes")
    sides = first[1], first[2], second[1]
    assert sides == pytest.approx((good[1], bad[1], combined(good[2:-1])), abs=1e-3)
    assert found.verdict.status == "wrong"
    with pytest.raises(InputError, match="no item '7'"):
        jobs.inspected(Query("lstm-lm", f"{path}#7"))


def test_a_prediction_for_a_sheet():
    bits = Counter()
    for row in csv.DictReader(engine.predict("lstm-lm", NPZ, measures="none")):
        if row["region"] == "5" and row["cue"] == "nocue":
            bits[row["item"]] += float(row["surprisal"]) * (1 if row["verb"] == "ambig" else -1)
    formula = "(5;%ambig, nocue%) > (region5;%Unambig_nocue%)"
    options = {"condition": "verb,cue", "prediction": formula}
    events = events_of(NPZ, **options)
    assert events[-1].metrics["accuracy"] == sum(x > 0 for x in bits.values()) / 12
    assert "In region 5" in events[-1].results["Factorial effects"].caption
    listed = next(each for each in events if isinstance(each, Listed))
    ((_, left, right, _),) = (
        jobs.inspected(Query("lstm-lm", listed.inputs[3], options=options))
        .results["why"]
        .table()
        .rows
    )
    assert left - right == pytest.approx(bits["4"], abs=1e-3)


def test_a_sheets_regions_go_by_name_or_position_and_incomplete_items_are_named(tmp_path):
    rows = "1,good,He is here.,2\n1,bad,He are here.,2\n2,good,We go.,2\n"
    (path := tmp_path / "s.csv").write_text(f"item,condition,sentence,critical\n{rows}")
    events = events_of(path, prediction="(critical;%good%) < (2;%bad%) & (*;%good%) < (*;%bad%)")
    assert (events[-1].metrics["n"], events[-1].metrics["accuracy"]) == (1, 1)
    assert any("prediction names (line 4)" in e.text for e in events if isinstance(e, Note))
