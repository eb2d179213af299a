"""What to train: a preset, the data and the settings, with an estimate of the time."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from groundtree.engine.catalog import Lab, ModelSpec
from groundtree.engine.errors import InputError
from groundtree.engine.runs.folder import Record
from groundtree.engine.settings import Field, Shown, build, fields
from groundtree.engine.training import presets
from groundtree.engine.training.sweeps import MAX_RUNS, Sweep, read_grid
from groundtree.engine.training.timing import Pace, recorded_pace, roughly
from groundtree.engine.training.train import DEFAULT_SEED, suited_defaults
from groundtree.engine.training.workers import Ended
from groundtree.explorer.shell.form import Form
from groundtree.explorer.shell.jobs import Engine
from groundtree.explorer.shell.named_sets import add_named_sets
from groundtree.explorer.shell.stopwatch import Stopwatch, Trial
from groundtree.explorer.shell.widgets import button, column, combo_box, label, row, text_field

_PRESETS = {"minute": "One minute", "default": "Default", "full": "Full recipe, as shipped"}
_RUN_FIELDS = [
    Field(
        *("seed", DEFAULT_SEED, "Decides the first weights and the order of the data"),
        minimum=0,
        maximum=2**32 - 1,
        number=int,
        shown=Shown("Random seed", rare=True),
    ),
    Field(
        *("seeds", 1, "This many runs, from that seed on; File ▸ Runs compares them"),
        minimum=1,
        maximum=MAX_RUNS,
        number=int,
        shown=Shown("Seeds to train"),
    ),
    Field(
        *("grid", "", "A group of runs for each combination, as in: size=32,64 dropout=0,0.3"),
        shown=Shown("Grid of settings", empty="none", rare=True),
    ),
    Field(
        *("cluster", "", "The address of a Dask scheduler to train on, with a disk that it shares"),
        shown=Shown("Dask cluster", empty="this computer", rare=True),
    ),
]


class TrainSetup(QWidget):
    """A preset fills in the form. One minute goes on choosing the steps until they are edited."""

    timed = Signal()
    failed = Signal(object)  # the Ended of a timing

    def __init__(self, lab: Lab, spec: ModelSpec, engine: Engine) -> None:
        super().__init__()
        self.spec, self.engine, self.stopwatch = spec, engine, Stopwatch(engine)
        self.presets = combo_box("Preset", 12)
        self.presets.setPlaceholderText("Your own settings")
        self.data, self.form = text_field("Data; several go between semicolons"), Form("settings")
        self.estimate = label(wraps=True)
        self._filled: dict[str, Any] = {}  # the settings as the preset left them
        self._data_of_recipe, self._is_paused = "", False
        self.sources = menu = QMenu(self)
        browse = button("Open", None, kind="menu")
        menu.addAction("A file…", lambda: self.use_data(QFileDialog.getOpenFileName(self)[0]))
        menu.addAction("A folder…", lambda: self.use_data(QFileDialog.getExistingDirectory(self)))
        add_named_sets(menu, lab.id, self.use_data)
        browse.setMenu(menu)
        self.setLayout(
            column(
                row(label("PRESET", "heading"), self.presets, grow=self.presets),
                *(label("DATA", "heading"), row(self.data, browse, gap=4)),
                *(label("SETTINGS", "heading"), self.form, self.estimate),
                grow=self.form,
            )
        )
        self.presets.activated.connect(lambda: self.choose_preset(self.presets.currentData()))
        self.data.editingFinished.connect(self._follow_data)
        self.form.edited.connect(self._follow_form)
        engine.device_changed.connect(self._estimate)
        self.stopwatch.timed.connect(self._estimate)
        self.stopwatch.timed.connect(self.timed)
        self.stopwatch.failed.connect(self._give_up)

    def showEvent(self, event: QShowEvent) -> None:
        self._estimate()

    def hideEvent(self, event: QHideEvent) -> None:
        if not self.is_fitting:  # a training may be waiting for that
            self.stopwatch.stop()

    @property
    def preset(self) -> str:
        return self.presets.currentData() or ""

    def data_names(self) -> list[str]:
        return [name.strip() for name in self.data.text().split(";") if name.strip()]

    def _settings(self) -> dict[str, Any]:
        values = self.form.values()
        return {field.name: values[field.name] for field in self.form.fields[: -len(_RUN_FIELDS)]}

    def show_model(self, spec: ModelSpec, record: Record | None) -> None:
        """Offer a model's defaults, or the settings of a run, to resume or vary it."""
        if spec != self.spec or not self.data_names():
            self.data.setText(spec.default_data)
        self.spec = spec
        self.presets.clear()
        for preset, title in _PRESETS.items():
            if preset != "full" or spec.shipped.exists:
                self.presets.addItem(title, preset)
        self.form.show_fields(fields(spec.settings) + _RUN_FIELDS, {})
        if record:
            self._fill("", self._take_data(record))
        else:
            self.choose_preset("default")

    def _take_data(self, record: Record) -> dict[str, Any]:
        self.data.setText("; ".join(each.name for each in record.data) or self.spec.default_data)
        self.data.setCursorPosition(0)
        return record.settings | {"seed": record.seed}

    def choose_preset(self, preset: str) -> None:
        spec = self.spec
        if preset == "full":
            self._fill(preset, self._take_data(presets.recipe(spec)))
            self._data_of_recipe = self.data.text()
            return
        if self.data.text() == self._data_of_recipe:  # it came with the recipe, and goes with it
            self.data.setText(spec.default_data)
        self._data_of_recipe = ""
        values_for = presets.brief_values if preset == "minute" else suited_defaults
        self._fill(preset, values_for(spec, self.data_names()))

    def _fill(self, preset: str, values: Mapping[str, Any]) -> None:
        held = self.form.values()
        kept = {field.name: held[field.name] for field in _RUN_FIELDS}
        self.form.show_fields(self.form.fields, {**kept, **values})
        self.presets.setCurrentIndex(self.presets.findData(preset))
        self._filled, self._is_paused = self._settings(), False
        self._estimate()

    def use_data(self, name: str) -> None:
        if name:
            self.data.setText(name)
            self._follow_data()

    def _follow_data(self) -> None:
        if self.preset in ("minute", "default") and self._settings() == self._filled:
            self.choose_preset(self.preset)  # some defaults depend on the data
        else:
            self._follow_form()

    def _follow_form(self) -> None:
        changed = {name for name, x in self._settings().items() if x != self._filled.get(name)}
        if "steps" in changed if self.preset == "minute" else changed:
            self.presets.setCurrentIndex(-1)
        self._is_paused = False
        self._estimate()

    def _trial(self) -> Trial:
        settings: Any = build(self.spec.settings, self._settings())
        data = self.data_names() or [self.spec.default_data]
        return Trial(self.spec, data, settings, self.engine.device)

    def _chooses_steps(self) -> bool:
        steps = self._settings().get("steps", "")
        return self.preset == "minute" and steps == self._filled.get("steps")

    @property
    def is_fitting(self) -> bool:
        """Return whether the steps of one minute have yet to be chosen."""
        try:
            return self._chooses_steps() and self._trial().key not in self.stopwatch.paces
        except InputError:
            return False  # starting will say what is wrong

    def hurry(self) -> None:
        self.stopwatch.time(self._trial(), at_once=True)

    def pause(self) -> None:
        """Leave the workers to a training, until something is edited."""
        self._is_paused = True
        self.stopwatch.stop()
        self._estimate()

    def _estimate(self) -> None:
        if not self.form.fields:
            return
        try:
            self.estimate.setText(self._time_needed(self._trial()))
        except (InputError, OSError) as error:
            self.stopwatch.stop()
            self.estimate.setText(str(error))

    def _time_needed(self, trial: Trial) -> str:
        """Go by a timing here or else by the shipped run, and start a timing if there is none."""
        spec, settings = self.spec, trial.settings
        absent = presets.lacking(spec, trial.data, settings) if self.preset == "full" else {}
        if pace := self.stopwatch.paces.get(trial.key):
            source = "going by a few steps on this computer"
            if self._chooses_steps():
                settings = self._fit_steps(pace)
        elif not self.is_fitting and (pace := recorded_pace(spec, trial.data, settings)):
            source = "at the pace recorded for the shipped run"
        elif absent or self._is_paused or not self.isVisible():
            return presets.describe_lacking(absent)
        else:
            self.stopwatch.time(trial)
            return "Timing a few steps, to see how long it takes…"
        self.stopwatch.stop()
        values = self.form.values()
        each = " a run" if values["seeds"] != "1" or values["grid"] else ""
        duration = roughly(pace.seconds(settings)).capitalize()
        return f"{duration}{each}, {source}. {presets.describe_lacking(absent)}".strip()

    def _fit_steps(self, pace: Pace) -> Any:
        usual = suited_defaults(self.spec, self.data_names()).get(
            "steps", self.spec.settings().steps
        )
        settings: Any = build(self.spec.settings, self._settings() | {"steps": usual})
        self._filled["steps"] = steps = str(pace.steps_within(presets.MINUTE, settings))
        self.form.editors["steps"].set_value(steps)
        return self._trial().settings

    def _give_up(self, ended: Ended) -> None:
        reason = f"it needs {', '.join(ended.missing)}" if ended.missing else ended.message
        self.estimate.setText(f"No estimate: {reason[:200] or 'the timing was stopped'}.")
        self.failed.emit(ended)

    def sweep(self, folder: Path, *, is_new: bool) -> tuple[Sweep, str]:
        """Return what the form asks for, and the cluster.

        Resuming concerns only the run on show.
        """
        values = self.form.values()
        seed, seeds, listed, cluster = (values.pop(field.name) for field in _RUN_FIELDS)
        grid = read_grid([listed] if is_new else [])
        fixed = {name: value for name, value in values.items() if name not in grid}
        count = int(seeds) if is_new else None
        device = "auto" if cluster else self.engine.device  # a cluster has devices of its own
        data = self.data_names()
        return Sweep(self.spec.id, folder, data, fixed, int(seed), count, grid, device), cluster
