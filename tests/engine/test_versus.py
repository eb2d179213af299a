"""Verdicts, helpful refusals, and a second model beside the first."""

import pytest

from groundtree.engine import jobs
from groundtree.engine.errors import InputError, Refusal, located
from groundtree.engine.events import Helpful, Listed, Note, Report, Scored, Verdict
from groundtree.engine.model import Query
from groundtree.engine.results import Column, Table
from groundtree.engine.results.composite import Film, SideBySide
from groundtree.engine.tasks.versus.scores import scoring_both
from groundtree.engine.tasks.versus.views import names_of, rival_views
from groundtree.engine.workspaces.codec import decode, encode
from groundtree.engine.workspaces.inspecting import inspecting_on_screen

ORDER = "Open the pod bay doors"
COLUMNS = Column("#", "count"), Column("score", "number"), Column("answer"), Column("input")


@pytest.mark.parametrize(
    ("is_right", "probability", "status"),
    [
        (True, 0.9, "right"),
        (True, None, "right"),
        (True, 0.4, "unsure"),
        (False, 0.4, "wrong"),
        (None, 0.6, "unsure"),
        (None, 0.7, "plain"),
    ],
)
def test_a_verdict_is_right_only_if_that_is_known_and_no_guess(is_right, probability, status):
    assert Verdict.of("4", is_right, "5", probability).status == status


@pytest.mark.parametrize(
    ("model", "text", "status"),
    [
        ("montague", "cats like milk", "plain"),
        ("montague", "cats like milk => true", "right"),
        ("montague", "cats like milk => false", "wrong"),
        ("reading-policy", f"{ORDER} => radio on", "wrong"),
        ("rnng-disc", "(S (X (DT The) (NN dog) (VBZ sees)) (DT the) (NN bird) (. .))", "wrong"),
        ("ngram", "The dog is here. / *Dog the here is.", "right"),
        ("ngram", "*The dog is here. / Dog the here is.", "wrong"),
    ],
)
def test_a_model_is_judged_by_the_answer_given(model, text, status):
    options = {"beside": "none"} if model == "ngram" else {}
    assert jobs.inspected(Query(model, text, options=options)).verdict.status == status


@pytest.mark.parametrize(
    ("model", "text", "view", "word"),
    [
        ("montague", "cats frob milk", "grammar", "NP VP"),
        ("agent", "blurple thing", "compose", "purple"),
        ("reading-policy", "open it => flying", "world", "podBayDoors"),
        ("word-generalizer", "zork", "taxonomy", "poodle"),
    ],
)
def test_a_refusal_comes_after_the_views_that_would_help(model, text, view, word):
    events = []
    with pytest.raises(Refusal, match=r"^here: ") as caught, located("here"):
        events.extend(inspecting_on_screen(Query(model, text), False))
    (helpful,) = (event for event in events if isinstance(event, Helpful))
    assert word in helpful.results[view].text()
    assert caught.value.helpful is helpful.results


def test_the_parser_and_the_policy_share_every_view():
    found = jobs.inspected(Query("semantic-parser", ORDER, compare="reading-policy"))
    alone = jobs.inspected(Query("reading-policy", ORDER))
    assert found.rival_verdict == alone.verdict
    assert found.choices is None  # the moves are the rival's
    for result in found.results.values():
        kept = decode(encode(result))
        assert [title.split()[0] for title in kept.parts] == ["semantic-parser", "reading-policy"]
        assert kept.steps == alone.results["world"].steps
        assert kept.csv() == result.csv()


def test_taking_over_moves_the_first_agent_only():
    text, moves = "red guitar; seed 1", ("turn-left",) * 2
    found = jobs.inspected(Query("agent", text, moves=moves, compare="agent-imitation"))
    own, other = found.results["view"].parts.values()
    assert found.choices.moves_until(2) == own.actions[:2] == moves
    assert other.actions == jobs.inspected(Query("agent-imitation", text)).results["view"].actions
    assert found.results["map"].rival


def test_slow_views_and_the_rivals_own_views_are_kept():
    query = Query("word-vectors", "The dog barks.", compare="fastsent")
    found = jobs.inspected(query)
    assert "map" in found.later
    assert "map" not in found.results
    assert [view.name for view in rival_views(query, found)] == ["expected"]
    assert list(found.results["expected"].parts) == ["fastsent"]


def test_the_rival_is_blamed_only_for_what_the_first_model_accepts():
    with pytest.raises(InputError, match=r"^tree-lstm: 'good'"):
        jobs.inspected(Query("tree-lstm-sst5", "good film", compare="tree-lstm"))
    with pytest.raises(InputError, match=r"^the sentence is empty"):
        jobs.inspected(Query("tree-lstm-sst5", " ", compare="tree-lstm"))


def test_two_runs_of_one_name_are_told_apart():
    assert names_of(Query("a/seed-0", "", compare="b/seed-0")) == ("a/seed-0", "b/seed-0")
    assert len(set(names_of(Query("svm", "", compare="svm")))) == 2


def test_a_shorter_timeline_hands_the_narration_on():
    frame = Table((Column("x"),), (("y",),))
    short, long = (
        Film((frame,) * 2, narration=tuple("ab")),
        Film((frame,) * 3, narration=tuple("cde")),
    )
    both = SideBySide({"one": short, "two": long}, rival="two")
    assert [both.narrate(step) for step in range(both.steps + 1)] == ["a", "b", "two: e"]


def evaluation(headline, *rows):
    yield Listed(COLUMNS, [(row[0], None, None, row[3]) for row in rows], [r[3] for r in rows], 1)
    yield Scored(dict(enumerate(rows)))
    totals = Table((Column("kind"), *Column.rates("right")), (("all", rows[0][1]),))
    yield Report({}, headline, {"Totals": totals})


def test_rows_are_matched_by_their_inputs():
    own = evaluation("good", (1, 1.0, "x", "p"), (2, 0.5, "y", "q"), (3, 0.5, "y", "r"))
    rival = evaluation("poor", (1, 0.5, "y", "q"), (2, 0.25, "z", "p"))
    *_, note, listed, report = scoring_both(("a", "b"), own, rival)
    assert isinstance(note, Note)
    assert "2 in common" in note.text
    names = "#", "a: score", "b: score", "difference", "a: answer", "b: answer", "input"
    assert tuple(column.name for column in listed.columns) == names
    assert listed.rows[0] == (1, 1.0, 0.25, 0.75, "x", "z", "p")
    assert listed.rows[2] == (3, 0.5, None, None, "y", None, "r")
    assert (listed.worst_first, listed.is_falling) == (3, True)
    assert report.headline == "a: good\nb: poor"
    assert report.results["Totals"].rows == (("all", 1.0, 0.5),)


def test_a_rival_that_cannot_read_the_data_leaves_the_first_score():
    def refusing():
        yield Note("")
        raise InputError("another task")

    *_, report = scoring_both(("a", "b"), evaluation("good", (1, 1.0, "x", "p")), refusing())
    assert report.headline == "a: good\nb: not scored (another task)"
