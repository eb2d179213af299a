"""Only the user's own words, or a click, make Groundtree contact Hugging Face."""

import json
import socket

import pytest
from PySide6.QtCore import QSettings

import mock_hub
import tiny_transformers
from groundtree import engine
from groundtree.engine import hub
from groundtree.engine.errors import InputError, MissingData
from groundtree.engine.events import Progress
from groundtree.engine.surprisal import language, pretrained
from groundtree.explorer import cli
from groundtree.explorer.shell.pretrained import BY_NAME, NameDialog
from groundtree.explorer.shell.window import Window

MODEL = f"hf:{mock_hub.NAME}"
JUDGEMENTS = "sentence,label\n" + "The dog barks.,1\nDog the barks.,0\n" * 10


@pytest.fixture
def kind():
    return "causal"


@pytest.fixture
def requests(kind, tmp_path, monkeypatch):
    """Point this process, and any that it starts, at the mock hub and an empty cache."""
    from huggingface_hub import constants, hf_api

    pretrained._open.cache_clear()
    pretrained._load.cache_clear()
    tiny_transformers.build(tmp_path / "served", kind)
    with mock_hub.serving(tmp_path / "served") as (address, requests):
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("HF_ENDPOINT", address)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "home"))
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(hf_api.api, "endpoint", address)
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        yield requests


@pytest.fixture
def naming():
    return {"options": {"beside": MODEL}}


@pytest.fixture
def workspace(tmp_path, naming):
    query = {"model": "ngram", "text": "The dog barks."} | naming
    path = tmp_path / "theirs.groundtree"
    path.write_text(json.dumps({"format": 1, "scenes": [{"lab": "syntax", "query": query}]}))
    return path


@pytest.mark.parametrize(
    "naming", [{"options": {"beside": MODEL}}, {"model": MODEL}, {"compare": MODEL}]
)
def test_a_workspace_is_drawn_only_after_the_user_agrees(requests, workspace, capsys, qapp):
    figure = ["figure", str(workspace), "-o", str(workspace.with_suffix(".svg"))]
    assert cli.run(figure) == 2
    assert f"`groundtree data {MODEL}`" in capsys.readouterr().err
    assert not requests
    assert cli.run(["data", MODEL]) == 0
    assert requests
    requests.clear()
    assert cli.run(figure) == 0
    assert not requests


@pytest.mark.parametrize(
    "naming",
    [
        lambda: engine.inspect("ngram", "The dog barks.", beside=f"lstm-lm,{MODEL}"),
        lambda: cli.run(["inspect", "ngram", "The dog barks.", "--set", f"beside={MODEL}"]),
        lambda: engine.predict(MODEL, ["The dog barks."]),
        lambda: cli.run(["inspect", MODEL, "The dog barks."]),
        lambda: language.load_language_model(MODEL),
    ],
)
def test_a_model_that_the_user_names_is_downloaded_once(requests, naming):
    naming()
    assert any(path.endswith("model.safetensors") for path in requests)
    requests.clear()
    naming()
    assert not requests


def test_cached_weights_without_their_tokenizer_are_not_used(requests, workspace, tmp_path):
    assert cli.run(["data", MODEL]) == 0
    for path in (tmp_path / "cache").rglob("tokenizer*.json"):
        path.unlink()
    requests.clear()
    assert cli.run(["figure", str(workspace), "-o", str(tmp_path / "figure.svg")]) == 2
    assert not requests


@pytest.mark.parametrize("kind", ["encoder"])
def test_resuming_another_persons_run_asks_first(requests, tmp_path):
    (data := tmp_path / "judged.csv").write_text(JUDGEMENTS)
    run = engine.train("acceptability", tmp_path / "run", data, encoder=MODEL, steps=1)
    (tmp_path / "cache").rename(tmp_path / "their-cache")
    requests.clear()
    assert engine.evaluate(run, data)["n"] == 20
    with pytest.raises(MissingData) as raised:
        engine.train("acceptability", run, steps=2)
    assert raised.value.names == (MODEL,)
    assert not requests


@pytest.mark.parametrize(
    ("name", "message"),
    [
        (mock_hub.GATED, "is gated: accept its terms .* `hf auth login`"),
        ("colleague/my-locl-model", "has no model called .*; check the spelling"),
        (mock_hub.PICKLED, "has no weights as safetensors"),
        (mock_hub.TRANSLATOR, "is a MarianMTModel, and not a causal"),
        ("two words", "is not a name such as"),
    ],
)
def test_a_model_that_cannot_be_had_is_explained_before_any_download(requests, name, message):
    with pytest.raises(InputError, match=message):
        engine.predict(f"hf:{name}", ["The dog barks."])
    assert all(path.startswith("/api/") for path in requests)


def test_only_a_cached_model_works_without_the_hub(requests, monkeypatch):
    from huggingface_hub import constants, hf_api

    assert cli.run(["data", MODEL]) == 0
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setattr(hf_api.api, "endpoint", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        assert len(engine.predict(MODEL, ["The dog barks."]).records()) == 3
        with pytest.raises(InputError, match=f"cannot be reached .* This computer has {MODEL}"):
            engine.predict("hf:my-local-model", ["The dog barks."])
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
        with pytest.raises(InputError, match="HF_HUB_OFFLINE forbids"):
            engine.predict("hf:colleague/another", ["The dog barks."])


def test_a_download_reports_its_size_and_can_be_cancelled(requests, tmp_path):
    size = sum(path.stat().st_size for path in (tmp_path / "served").iterdir())
    job = hub.download_model(model := hub.HubModel(MODEL))
    first = next(event for event in job if isinstance(event, Progress))
    job.close()
    assert (first.total, first.unit) == (round(size / 1000), "kB")
    assert not model.cached()
    assert not list((tmp_path / "cache").rglob("*.incomplete"))
    assert cli.run(["data", MODEL]) == 0
    assert hub.cached_models() == [MODEL]


def test_a_folder_is_a_model_in_every_command(tmp_path, capsys, qapp):
    tiny_transformers.build(folder := tmp_path / "mine", "causal")
    alone = engine.predict(folder, ["The dog barks."], measures="none").records()
    beside = engine.predict("ngram", ["The dog barks."], measures="none", beside=folder).records()
    assert alone == beside[3:]
    assert engine.evaluate(folder, items=1)["model"] == "mine"
    assert engine.sample(folder, 3, seed=1) == engine.sample(folder, 3, seed=1)
    assert engine.sample(folder, 3, seed=1) != engine.sample(folder, 3, seed=2)
    assert cli.run(["figure", str(folder), "The dog barks.", "-o", str(tmp_path / "a.svg")]) == 0
    assert cli.run(["models", str(folder)]) == 0
    assert "A causal language model" in capsys.readouterr().out
    for command in (["train", "-o", str(tmp_path / "run")], ["compare"]):
        assert cli.run([*command, str(folder)]) == 2
        assert "is pretrained" in capsys.readouterr().err


def test_the_window_offers_the_model_and_carries_on(requests, workspace, qtbot, monkeypatch):
    home = str(workspace.parent)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, home)
    monkeypatch.setenv("GROUNDTREE_HOME", home)
    qtbot.addWidget(window := Window())
    window.show()
    window.open(str(workspace))
    page = window.lab.inspect
    qtbot.waitUntil(page.offer.isVisible, timeout=60_000)
    assert MODEL in page.offer.text.text()
    assert not requests

    def choose(name):
        models = window.lab.models
        models.setCurrentIndex(at := models.findData(BY_NAME))
        models.activated.emit(at)
        dialog = window.findChildren(NameDialog)[-1]
        dialog.field.setText(name)
        dialog.field.returnPressed.emit()

    choose(f"https://huggingface.co/{mock_hub.GATED}")
    qtbot.waitUntil(lambda: "is gated" in page.offer.refusal.text(), timeout=60_000)
    assert page.offer.accept.isHidden()
    choose(mock_hub.NAME)
    qtbot.waitUntil(lambda: "kB to download" in page.offer.text.text(), timeout=60_000)
    assert all(path.startswith("/api/") for path in requests)
    page.offer.accept.click()
    inspection = page.inspection
    qtbot.waitUntil(lambda: bool(inspection.found) and not inspection.is_busy, timeout=60_000)
    assert "my-local-model" in str([result.json() for result in inspection.results.values()])
    assert page.offer.isHidden()
    assert window.lab.models.currentData() == MODEL
    assert "A causal language model" in window.lab.details.card.toPlainText()
