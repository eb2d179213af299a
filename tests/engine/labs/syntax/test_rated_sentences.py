import pytest

from groundtree import engine


def test_the_slides_sentences_are_rated_as_when_typed(data):
    report = engine.experiment("rated-sentences", quick=True)
    recorded = engine.experiment("rated-sentences", recorded=True)
    assert report.metrics == recorded.metrics
    assert report.headline == recorded.headline
    text, rating, published, _ = report.results["Datives and ditransitives"].rows[3]
    (typed,) = engine.inspect("acceptability", text)["rating"].sentences
    assert (rating, published) == (pytest.approx(typed.rating, abs=1e-4), 0.41)
    assert report.results["The corpus"].rows[-1][:2] == ("all", 8551 + 527)
