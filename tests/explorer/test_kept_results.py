"""Results as plain data, workspaces that keep them, and saved queries that no longer apply."""

import json
import shutil
import zlib
from dataclasses import dataclass, is_dataclass, replace
from importlib import import_module
from inspect import getsource, isabstract
from pathlib import Path

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis.extra import numpy as arrays
from pypdf import PdfReader
from PySide6.QtWidgets import QMessageBox

from groundtree import engine
from groundtree.engine import catalog, jobs
from groundtree.engine.errors import InputError
from groundtree.engine.experiments import read_outcome
from groundtree.engine.model import Query
from groundtree.engine.results import Column, Result, Table
from groundtree.engine.results.composite import Film
from groundtree.engine.results.matrix import Matrix
from groundtree.engine.results.tags import TAGGED
from groundtree.engine.workspaces import codec, workspace
from groundtree.engine.workspaces.inspecting import inspecting
from groundtree.engine.workspaces.workspace import Composition, Panel, Scene, Workspace
from groundtree.explorer.cli import run
from groundtree.explorer.export import Figure
from groundtree.explorer.export.files import image_of
from groundtree.explorer.export.page import Page

FORMAT_2 = Path(__file__).resolve().parents[1] / "data" / "workspace-format-2.groundtree"
FORMAT_3 = FORMAT_2.with_name("workspace-format-3.groundtree")
SUMS = Query("beam-tree", "[MAX 2 [SM 8 5 ] ]")
OLD = Table((Column("said"),), (("earlier",),))


@pytest.fixture
def window(shared_window):
    shared_window.document.take(Workspace(), None)
    return shared_window


def picture(result, step=None):
    return image_of(Page(Figure({"": result}, step)), 30)


@pytest.mark.parametrize("spec", catalog.specs().values(), ids=lambda spec: spec.id)
def test_every_view_of_a_shipped_model_round_trips(spec, qapp):
    if spec.unshipped:
        pytest.skip("it comes untrained")
    for result in engine.inspect(spec.id, spec.examples[0].text).values():
        again, step = codec.decode(codec.encode(result)), result.steps // 2
        assert (json.dumps(again.json()), again.text()) == (
            json.dumps(result.json()),
            result.text(),
        )
        if spec == catalog.lab_of(spec).models[0]:  # drawing is slow
            assert picture(again, step) == picture(result, step)


def test_every_recorded_experiment_round_trips():
    outcomes = filter(None, (read_outcome(own.recorded) for own in catalog.experiments().values()))
    results = [result for outcome in outcomes for result in outcome.report.results.values()]
    assert results
    assert [codec.decode(codec.encode(result)).csv() for result in results] == [
        result.csv() for result in results
    ]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    arrays.arrays(arrays.floating_dtypes(), arrays.array_shapes(min_dims=2, max_dims=2, min_side=0))
)
def test_arrays_and_numbers_keep_every_bit(values):
    again = codec.decode(codec.encode(Matrix((), (), values.T, limit=-np.inf))).values
    assert (again.dtype, again.shape) == (values.dtype, values.T.shape)
    assert again.tobytes() == values.T.tobytes()
    table = Table((Column("x"),), tuple((x,) for x in (*values.ravel().tolist(), 1, 1.0, None)))
    assert repr(codec.decode(codec.encode(table))) == repr(table)


@dataclass(frozen=True, slots=True)
class Renamed(Result, tag="Original"):
    content: object

    def table(self):
        return OLD


def test_a_plug_ins_result_round_trips_under_its_tag():
    result = Renamed({"a": (1, OLD)})
    assert (codec.decode(codec.encode(result)), result.json()["type"]) == (result, "Original")
    for content in (len, np.array([None]), Column("of a class that is not annotated")):
        with pytest.raises(InputError, match=r"not plain data|cannot be kept"):
            codec.encode(Renamed(content))


@pytest.mark.parametrize(
    "plain",
    [
        {"type": "this", "fields": {}},
        {"type": "os:getcwd", "fields": {}},
        {"type": "Table", "fields": {}},
        {"type": "Matrix", "fields": {"values": {"dtype": "O", "shape": [1], "data": b"0" * 8}}},
        [1],
    ],
)
def test_bytes_that_hold_no_result_are_refused(plain):
    with pytest.raises(InputError, match=r"damaged|needs a plug-in"):
        codec.decode(zlib.compress(msgspec.msgpack.encode(plain)))
    with pytest.raises(InputError, match="damaged"):
        codec.decode(codec.encode(OLD)[:-3])


def holds(new, old):
    """Return whether nothing of the old data is lost or changed. There may be new fields."""
    if isinstance(old, dict):
        return all(name in new and holds(new[name], value) for name, value in old.items())
    if isinstance(old, list):
        return all(map(holds, new, old, strict=True))
    return new == old or (new != new and old != old)


def test_the_released_formats_hold_every_type_and_need_no_model(tmp_path, monkeypatch, qapp):
    panels, later = (workspace.read(path).figure.panels for path in (FORMAT_2, FORMAT_3))
    contents = [zlib.decompress(panel.kept) for panel in (*panels, *later)]
    for panel, content in zip((*panels, *later), contents, strict=True):
        again = zlib.decompress(codec.encode(codec.decode(panel.kept)))
        assert holds(*map(msgspec.msgpack.decode, (again, content)))
    for module in codec._modules():
        import_module(module)
    for tag, kind in TAGGED.items():
        if kind.__module__.startswith("groundtree.") and not isabstract(kind):
            assert is_dataclass(kind)
            assert f'tag="{tag}"' in getsource(kind)
            assert tag == "Plot" or b"type" + msgspec.msgpack.encode(tag) in b"".join(contents)
    monkeypatch.delattr(jobs, "inspected")
    assert run(["figure", str(FORMAT_2), "-o", str(tmp_path / "all.pdf")]) == 0
    text = "".join(PdfReader(tmp_path / "all.pdf").pages[0].extract_text().split())
    assert all(panel.title.replace(" ", "") in text for panel in panels)
    assert run(["figure", str(FORMAT_3), "-o", str(tmp_path / "styled.tex")]) == 0
    assert all(word in (tmp_path / "styled.tex").read_text() for word in ("roof", "Noun phrase"))


def test_a_long_timeline_keeps_the_frames_that_are_drawn(qapp):
    film = Film(tuple(Table((Column("at"),), ((at,),)) for at in range(6000)), typical=3)
    kept = codec.decode((panel := Panel("", "", step=70).keeping(film)).kept)
    assert len(panel.kept) < 1000
    assert picture(kept, 70) == picture(film, 70)
    with pytest.raises(InputError, match="--refresh"):
        kept.frame(71)


def test_the_panel_on_show_is_remade_without_its_run(window, settle, tiny_run, tmp_path, capsys):
    shutil.copytree(tiny_run, folder := tmp_path / "run")
    window.show_scene(Scene("parsing", Query(str(folder), "We left."), views=("tree",)))
    settle(window.lab.inspection)
    wanted = window.lab.inspection.results["tree"].brackets()
    window.save(saved := tmp_path / "a.groundtree")
    shutil.rmtree(folder)
    window.open(str(saved))
    settle(window.lab.inspection)
    window.save(saved)
    command = ["figure", str(saved), "-o", str(tmp_path / "a.mrg")]
    assert (run(command), capsys.readouterr().err) == (0, "")
    assert run([*command, "--refresh"]) == 2
    assert (tmp_path / "a.mrg").read_text() == wanted


def test_refresh_replaces_what_it_can_and_loses_nothing(window, qtbot):
    asked = SUMS, Query("./absent", "7")
    old = tuple(Panel("Old", "tree", query).keeping(OLD) for query in asked)
    window.document.set_figure(Composition(old))
    (composer := window.composer).show()
    assert list(composer.figure().panels.values()) == [OLD, OLD]
    composer.again.click()
    qtbot.waitUntil(lambda: window.document.kept.figure.panels != old, timeout=60_000)
    assert composer.figure().panels == {"a": jobs.inspected(SUMS).results["tree"], "b": OLD}
    assert "panel (b): " in composer.notes.text()

    changed = (replace(old[0], query=replace(SUMS, moves=("99",))),)
    window.document.set_figure(Composition(changed))
    composer.again.click()
    qtbot.waitUntil(lambda: bool(composer.findChild(QMessageBox)), timeout=60_000)
    composer.findChild(QMessageBox).reject()
    assert window.document.kept.figure.panels == changed
    composer.hide()


@pytest.mark.parametrize(
    ("saved", "kept", "said"),
    [
        ({"moves": ("3", "2", "99", "1")}, {"moves": ("3", "2")}, "2 of the 4 saved moves"),
        ({"moves": ("99",), "choice": 1}, {"choice": 1}, "0 of the 1 saved moves"),
        ({"moves": ("3",), "choice": 99}, {"moves": ("3",)}, "rank 100"),
        ({"snapshot": 123_457}, {}, "snapshot at step 123457"),
    ],
)
def test_a_saved_query_keeps_what_still_applies(saved, kept, said):
    note, _ = inspecting(replace(SUMS, **saved), is_saved=True)
    assert note.query == replace(SUMS, **kept)
    assert said in note.text
    with pytest.raises(InputError):
        list(inspecting(replace(SUMS, **saved)))


def test_an_outdated_workspace_says_what_no_longer_applies(window, settle, tmp_path, capsys):
    query = replace(SUMS, moves=("3", "99"))
    scene = Scene("latent", query, 500, ("pyramid", "gone"))
    panels = Panel("Gone", "gone", SUMS), Panel("Sums", "tree", query, 500)
    old = Workspace(1, scenes=(scene,), figure=Composition(panels))
    (path := tmp_path / "old.groundtree").write_bytes(msgspec.json.encode(old))
    window.open(str(path))
    settle(window.lab.inspection)
    assert window.lab.scene().query.moves == ("3",)
    assert "pyramid" in window.lab.scene().views
    assert run(["figure", str(path), "-o", str(tmp_path / "a.pdf")]) == 0
    printed = capsys.readouterr().err
    assert "may have changed" in printed
    for said in (window.lab.inspect.notes.text(), printed):
        assert all(part in said for part in ("1 of the 2 saved moves", "step 500", "view 'gone'"))


def test_inspect_says_how_its_file_was_read(window, settle, tmp_path, capsys):
    (path := tmp_path / "items.csv").write_text(
        "item,condition,sentence\n1,a,We left.\n1,b,We go.\n"
    )
    assert run(["inspect", "ngram", str(path)]) == 0
    assert f"{path}: " in capsys.readouterr().err
    window.show_scene(Scene("syntax", Query("ngram", str(path))))
    settle(window.lab.inspection)
    assert f"{path}: " in window.lab.inspect.notes.text()
