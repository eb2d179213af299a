"""Every stop of the shipped tours has what its note speaks of, with no data folder."""

import pytest

from groundtree.engine import catalog, jobs
from groundtree.engine.results import narration
from groundtree.engine.workspaces import workspace

STOPS = {
    stop.title: stop
    for tour in sorted(workspace.TOURS.iterdir())
    for stop in workspace.read(tour).bookmarks
}


@pytest.fixture(autouse=True)
def no_data(monkeypatch, tmp_path):
    monkeypatch.setenv("GROUNDTREE_DATA", str(tmp_path))


def results(title):
    scene = STOPS[title].scene
    return jobs.inspected(scene.query).having(scene.views).results


@pytest.mark.parametrize("title", STOPS)
def test_a_stop_has_its_views_in_sight(title):
    scene, found = STOPS[title].scene, results(title)
    slots = [catalog.find(scene.query.model)[0].view(name).slot for name in scene.views]
    assert set(scene.views) <= found.keys()
    assert len(set(slots)) == len(slots), "one tab would cover another"
    assert not scene.grown or slots == [scene.grown]
    assert scene.splits, "it would keep the sizes of the stop before"
    assert (scene.step or 0) <= max(found[name].steps for name in scene.views)
    assert "Options" not in STOPS[title].note, "they are hidden when presenting"


@pytest.mark.parametrize(
    ("title", "action"),
    [("Words and trees together", "REDUCE"), ("No logical form at all", "back")],
)
def test_the_next_step_is_the_one_that_the_note_announces(title, action):
    assert narration(results(title).values(), STOPS[title].scene.step + 1).startswith(action)


def test_the_damaged_sentence_is_mended():
    rows = results("Knowledge from raw text")["reconstruction"].table().rows
    typed, noised, written = (row[-1].lower() for row in rows)
    assert noised != typed == written
