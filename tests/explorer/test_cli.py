import json
import os
import subprocess
import sys

import pytest
from pypdf import PdfReader

from groundtree import engine
from groundtree.engine import catalog
from groundtree.explorer.cli import run

TREE = "(S (NP (PRP We)) (VP (VBD left)) (. .))"


@pytest.fixture
def groundtree(capsys, tmp_path, monkeypatch, qapp):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bank.mrg").write_text(TREE)

    def call(*arguments, status=0):
        found, printed = run(list(arguments)), capsys.readouterr()
        assert found == status, printed.err
        return printed

    return call


@pytest.mark.parametrize("model", engine.models(), ids=lambda model: model["id"])
def test_every_model_ships_and_draws_all_its_views(groundtree, model, tmp_path):
    assert model in json.loads(groundtree("models", "--json").out)
    assert "training setting" in groundtree("models", model["id"]).out
    if advice := catalog.specs()[model["id"]].unshipped:
        assert not model["trained"]
        assert advice in groundtree("inspect", model["id"], model["example"], status=2).err
        return
    assert model["trained"]
    assert groundtree("inspect", model["id"], model["example"]).out
    found = json.loads(groundtree("inspect", model["id"], model["example"], "--json").out)
    assert set(model["views"]) <= set(found)
    views = [part for view in model["views"] for part in ("--view", view)]
    groundtree("figure", model["id"], model["example"], *views, "-o", "all.pdf")
    assert PdfReader(tmp_path / "all.pdf").pages[0].extract_text()


def test_predict_evaluate_and_score(groundtree, tmp_path):
    (tmp_path / "own.mrg").write_text(groundtree("predict", "rnng", "bank.mrg").out)
    scored = json.loads(groundtree("score", "bank.mrg", "own.mrg", "--json").out)
    command = "evaluate", "rnng", "--data", "bank.mrg", "--set", "max_length=40"
    evaluated = json.loads(groundtree(*command, "--json").out)
    assert (scored["f1"], scored["n"], scored["protocol"]) == (evaluated["f1"], 1, "evalb")
    assert (
        "(induction)" in groundtree("score", "bank.mrg", "own.mrg", "--protocol", "induction").out
    )


def test_training_several_seeds(groundtree, tiny):
    values = [f"--set={name}={value}" for name, value in (tiny | {"steps": 3}).items()]
    folders = groundtree("train", "rnng", *values, "--seeds", "2", "-o", "runs").out.split()
    assert len({groundtree("inspect", folder, "We left.").out for folder in folders}) == 2
    assert "already finished" in groundtree("train", "rnng", "-o", folders[0]).err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("inspect rnn Hi", "no such run folder or model"),
        ("inspect rnng", "Missing argument"),
        ("inspect rnng Hi --set beam", "NAME=VALUE"),
        ("figure rnng Hi --view gold -o a.pdf", "needs a gold tree"),
        ("figure rnng Hi --view leaf -o a.pdf", "no view called 'leaf'"),
        ("figure rnng Hi --step x -o a.pdf", "--step"),
        ("figure rnng Hi -o nowhere/a.pdf", "does not exist"),
        ("predict rnng absent.txt", "absent.txt: no such file"),
        ("score bank.mrg bank.mrg --protocol best", "choose from evalb"),
        ("train rnng --set steps=0 -o run", "steps cannot be '0'"),
        ("sample rnng-disc", "not a generative model"),
        ("modles", "modles: no such file"),
        ("parse rnng Hi", "No such command"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(groundtree, command, message):
    printed = groundtree(*command.split(), status=2)
    assert message in printed.err
    assert (printed.out, printed.err.count("\n")) == ("", 1)


def test_a_figure_needs_no_display(tmp_path):
    unwanted = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"
    variables = {name: value for name, value in os.environ.items() if name not in unwanted}
    command = [sys.executable, "-m", "groundtree.explorer", "figure", "rnng", TREE, "-o", "a.png"]
    subprocess.run(command, cwd=tmp_path, env=variables, check=True)
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
