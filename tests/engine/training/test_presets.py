import time
from itertools import count
from types import SimpleNamespace

import pytest

from groundtree import engine
from groundtree.engine import InputError, catalog
from groundtree.engine.events import Learned, Progress, run_to_end
from groundtree.engine.labs.grounding.data import colour_names
from groundtree.engine.runs.folder import Run
from groundtree.engine.settings import build
from groundtree.engine.training import presets, timing
from groundtree.engine.training.sweeps import Sweep
from groundtree.engine.training.train import suited_defaults
from groundtree.explorer.cli import run

SPECS = catalog.specs()


def test_a_trial_tells_setup_steps_and_validation_apart(monkeypatch):
    clock = SimpleNamespace(now=0.0)

    def trainer(settings, *_):
        def fit(_):
            yield Learned([], [])
            for step in range(1, settings.steps + 1):
                clock.now += 0.1 + 2 * (step == 1) + 1.5 * (step == 10)
                yield Learned([], [10] * (step >= 10))
                yield Progress(step, settings.steps)

        clock.now += 3
        return SimpleNamespace(fit=fit)

    monkeypatch.setattr(timing, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(timing, "implementation", lambda _: SimpleNamespace(trainer=trainer))
    settings = build(SPECS["rnng"].settings, {"steps": 1000, "snapshots": 4})
    pace = run_to_end(timing.measuring(SPECS["rnng"], [], settings, "cpu"))
    assert (pace.setup, pace.step, pace.validation) == pytest.approx((5, 0.1, 1.5))
    assert pace.seconds(settings) == pytest.approx(111)
    assert (pace.steps_within(50, settings), pace.steps_within(500, settings)) == (390, 1000)


def test_a_recorded_pace_serves_only_for_the_same_work():
    spec = SPECS["agent"]
    pace = timing.recorded_pace(spec, ["world"], half := build(spec.settings, {"steps": 650}))
    assert pace.seconds(half) == pytest.approx(spec.shipped.history()[-1]["seconds"] / 2)
    assert not timing.recorded_pace(spec, ["world"], build(spec.settings, {"end_to_end": 1}))


def test_one_minute_records_its_steps_and_resumes_with_them(tmp_path, monkeypatch):
    ticks = count()  # a second for each event
    monkeypatch.setattr(timing, "time", SimpleNamespace(monotonic=lambda: next(ticks)))
    command = ["train", "colour-composer", "--preset", "minute", "-o", str(tmp_path)]
    assert run(command) == 0
    steps = Run(tmp_path).record().settings["steps"]
    assert Run(tmp_path).history()[-1]["step"] == steps < presets.MINUTE
    monkeypatch.setattr(timing, "time", time)
    assert run(command) == 0
    assert Run(tmp_path).record().settings["steps"] == steps


def test_one_minute_overrides_the_steps_that_suit_the_data(tmp_path, monkeypatch):
    def measuring(*_):
        yield from ()
        return timing.Pace(0, 0.1, 0, 40)

    monkeypatch.setattr(presets, "measuring", measuring)
    monkeypatch.setattr(presets, "sweeping", lambda sweep, *_: [sweep])
    *_, sweep = presets.with_preset("minute", Sweep("memn2n", tmp_path, (), {"hops": 2}))
    assert [sweep.values[name] for name in ("steps", "restarts", "hops")] == [500, 1, 2]


def test_the_full_recipe_repeats_the_shipped_run(tmp_path):
    assert run(["train", "word-learner", "--preset", "full", "-o", str(tmp_path)]) == 0
    ours, shipped = Run(tmp_path).record(), SPECS["word-learner"].shipped.record()
    assert (ours.settings, ours.seed) == (shipped.settings, shipped.seed)


def test_the_full_recipe_names_the_data_that_it_lacks(tmp_path):
    with pytest.raises(InputError, match=r"needs open-text.*not on this computer"):
        next(presets.with_preset("full", Sweep("ngram", tmp_path, (), {})))


@pytest.mark.parametrize("spec", SPECS.values(), ids=SPECS)
def test_every_preset_holds_valid_settings(spec):
    assert build(spec.settings, presets.brief_values(spec, []))
    assert suited_defaults(spec, ["some-file"]) == {}


def test_default_colours_serve_every_example(tmp_path):
    trained = engine.train("colour-composer", tmp_path, steps=60, snapshots=1)
    for example in SPECS["colour-composer"].examples:
        assert engine.inspect(trained, example.text)["space"].path
    pastel, dark = (
        engine.inspect(trained, name)["space"].path[-1].lab[0]
        for name in ("pastel blue", "dark pastel blue")
    )
    assert dark < pastel


def test_a_run_on_the_plain_paints_keeps_to_them(tmp_path, monkeypatch):
    plain = colour_names.read_names("paints")[:39]
    with monkeypatch.context() as patch:
        patch.setattr(colour_names, "_paints", lambda: plain)
        engine.train("colour-composer", tmp_path, steps=2)
    engine.train("colour-composer", tmp_path, steps=4)
    assert engine.evaluate(tmp_path)["n"] == 39


@pytest.mark.parametrize(
    "model", ["montague", "word-generalizer", "cooccurrence", "reading-policy"]
)
def test_default_training_serves_the_default_input(model, tmp_path):
    """These stand for the kinds of model that refuse a word which they have not learned."""
    spec = SPECS[model]
    few = {name: n for name, n in (("steps", 1), ("orders", 100)) if hasattr(spec.settings(), name)}
    found = engine.inspect(engine.train(model, tmp_path, **few), spec.examples[0].text)
    assert spec.views[0].name in found
