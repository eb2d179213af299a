"""Play and step through a recorded result, or take over from the model."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QMenu, QPushButton, QSlider, QWidget

from groundtree.engine.results import narration, show_number
from groundtree.explorer.drawing.canvas import Move
from groundtree.explorer.shell.inspection import Inspection
from groundtree.explorer.shell.widgets import ElidedLabel, IconButton, button, label, row

_SLOWEST_MS, _FASTEST_MS, _WHOLE_MS = 600, 120, 25_000


@dataclass(frozen=True)
class TimelineKey:
    does: str
    action: Callable[[Timeline], object]


KEYS = {
    "Space": TimelineKey("Play or pause", lambda own: own.toggle()),
    "Shift+Space": TimelineKey("Play backwards", lambda own: own.toggle(-1)),
    "Left": TimelineKey("Step back", lambda own: own.move_by(-1)),
    "Right": TimelineKey("Step forward", lambda own: own.move_by(1)),
    "Home": TimelineKey("First step", lambda own: own.go(0)),
    "End": TimelineKey("Last step", lambda own: own.go(own.inspection.steps)),
    "T": TimelineKey("Take over", lambda own: own.take_over.click()),
}


class Timeline(QWidget):
    inspection: Inspection
    take_over: QPushButton

    def __init__(self, inspection: Inspection) -> None:
        super().__init__()
        self.inspection, self.direction = inspection, 1
        self.timer = QTimer(self)
        self.timer.timeout.connect(self._tick)
        self.play = IconButton(
            "play", "Play or pause (Space; Shift+Space plays backwards)", self.toggle
        )
        buttons = row(
            IconButton("first", "First step (Home)", lambda: self.go(0)),
            IconButton("back", "Step back (←)", lambda: self.move_by(-1)),
            self.play,
            IconButton("forward", "Step forward (→)", lambda: self.move_by(1)),
            IconButton("last", "Last step (End)", lambda: self.go(inspection.steps)),
            gap=0,
        )
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Timeline")
        self.slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.slider.valueChanged.connect(self.go)
        self.count, self.said = label(kind="title"), ElidedLabel()
        self.count.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.hand_back = button("Hand back", self._hand_back, "Forget your moves")
        self.take_over = button("Take over", None, "Make the next move yourself (T)", "menu")
        self.moves = QMenu(self)
        self.moves.aboutToShow.connect(self._list_moves)
        self.take_over.setMenu(self.moves)
        layout = row(buttons, self.slider, self.count, self.said, self.hand_back, self.take_over)
        layout.setStretchFactor(self.slider, 2)
        layout.setStretchFactor(self.said, 3)
        self.setLayout(layout)
        inspection.answered.connect(self._reset)
        inspection.cursor.stepped.connect(self._refresh)
        self._reset()

    def _reset(self) -> None:
        self._pause()
        self.setEnabled(bool(self.inspection.steps))
        if self.inspection.found:
            self.setHidden(not self.inspection.steps)
        self.hand_back.setVisible(bool(self.inspection.query.moves))
        self.take_over.setEnabled(bool(self.inspection.choices))
        self.take_over.setVisible(bool(self.inspection.choices))
        self._refresh()

    def _refresh(self) -> None:
        steps = self.inspection.steps
        step = min(self.inspection.cursor.step, steps)  # a dimmed result keeps its step
        self.slider.blockSignals(True)
        self.slider.setMaximum(steps)
        self.slider.setValue(step)
        self.slider.blockSignals(False)
        digits = "0" * len(str(steps))  # the widest, so that nothing shifts
        self.count.setMinimumWidth(
            self.fontMetrics().horizontalAdvance(f"{digits} / {digits}") + 20
        )
        self.count.setText(f"{step} / {steps}" if steps else "")
        self.said.setText(narration(self.inspection.results.values(), step))

    def go(self, step: int) -> None:
        self._pause()
        self.inspection.seek(step)

    def move_by(self, steps: int) -> None:
        self.go(self.inspection.cursor.step + steps)

    def _pause(self) -> None:
        self.timer.stop()
        self.play.set_glyph("play")

    def toggle(self, direction: int = 1) -> None:
        steps = self.inspection.steps
        if self.timer.isActive() or not steps:
            self._pause()
            return
        start, end = (0, steps)[::direction]
        if self.inspection.cursor.step == end:
            self.inspection.seek(start)
        self.direction = direction
        self.play.set_glyph("pause")
        choices, usual = self.inspection.choices, min(_SLOWEST_MS, _WHOLE_MS // steps)
        own = choices and choices.seconds_a_step
        self.timer.start(round(1000 * own) if own else max(_FASTEST_MS, usual))

    def _tick(self) -> None:
        self.inspection.seek(self.inspection.cursor.step + self.direction)
        if self.inspection.cursor.step in (0, self.inspection.steps):
            self._pause()

    def _hand_back(self) -> None:
        self.inspection.ask(len(self.inspection.query.moves) - 1, moves=())

    def _list_moves(self) -> None:
        inspection, choices = self.inspection, self.inspection.choices
        assert choices
        self.go(inspection.cursor.step % choices.steps)  # at the end no move is left: start again
        step = inspection.cursor.step
        self.moves.clear()
        forbidden: dict[str, list[str]] = {}
        for move in choices.ranked(step):
            name = choices.moves[move].replace("&", "&&")
            if objection := choices.objection(step, move):
                forbidden.setdefault(objection, []).append(name)
                continue
            made = Move((*choices.moves_until(step), choices.moves[move]))
            probability = show_number(float(choices.probabilities[step, move]))
            self.moves.addAction(f"{name}\t{probability}", partial(inspection.act, made))
        for objection, names in forbidden.items():
            named = ", ".join(names) if len(names) < 4 else f"{len(names)} other moves"
            self.moves.addAction(f"Not {named}: {objection}").setEnabled(False)

    def handle_key(self, event: QKeyEvent) -> bool:
        choices, letter = self.inspection.choices, event.text().upper()
        if choices and letter and letter in choices.keys:
            self._pause()
            self.inspection.drive(choices.moves[choices.keys.index(letter)])
            return True
        name = QKeySequence(event.key()).toString()
        is_shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if key := KEYS.get(f"Shift+{name}" if is_shifted else name) or KEYS.get(name):
            key.action(self)
        return bool(key)
