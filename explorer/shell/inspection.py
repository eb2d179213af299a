"""A lab's pages share the query, its results, the step on the timeline and the pointer."""

from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from groundtree.engine.catalog import ModelSpec
from groundtree.engine.events import Event, Helpful, Inspected, Note
from groundtree.engine.model import Query
from groundtree.engine.results import Choices, Result
from groundtree.engine.results.requests import Request
from groundtree.engine.training.workers import Ended
from groundtree.engine.workspaces.inspecting import Outdated, inspecting_on_screen, missing_step
from groundtree.explorer.drawing.canvas import Action, Choose, Link, Move, Seek, Spot
from groundtree.explorer.shell.history import History, State
from groundtree.explorer.shell.jobs import Job, Pool


class Cursor(QObject):
    """A cursor holds the current step and the spot pointed at.

    It links the panels that share it.
    """

    stepped = Signal()
    pointed = Signal()
    acted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.step = 0
        self.spot: Spot | None = None
        self.lit: frozenset[Link] = frozenset()

    def point(self, spot: Spot | None) -> None:
        if spot != self.spot:
            self.spot = spot
            self.lit = frozenset((spot.link, *spot.also) if spot else ()) - {None}
            self.pointed.emit()


@dataclass(frozen=True)
class Answered:
    spec: ModelSpec
    query: Query
    found: Inspected


class Inspection(QObject):
    asked = Signal()  # the query has changed
    answered = Signal()  # the results, or the problem, have changed

    def __init__(self, pool: Pool, spec: ModelSpec, query: Query) -> None:
        super().__init__()
        self.pool, self.spec, self.query = pool, spec, query
        self.found: Inspected | None = None
        self.problem = ""
        self.last: Answered | None = None  # it outlives a problem, which `found` does not
        self.helpful: dict[str, Result] = {}  # what the model showed when it refused the input
        self.history = History[State]()
        self.missing: tuple[str, ...] = ()  # the data sets whose absence is the problem
        self.notes: list[str] = []  # how files were read, and what of a saved query was dropped
        self._offered: dict[str, Result] = {}  # helpful results, until the refusal arrives
        self._at_step: int | None = None
        self._saved: Query | None = None
        self.job: Job | None = None
        self.cursor = Cursor()
        self.cursor.acted.connect(self.act)

    @property
    def results(self) -> dict[str, Result]:
        return self.found.results if self.found else {}

    @property
    def steps(self) -> int:
        return max((result.steps for result in self.results.values()), default=0)

    @property
    def choices(self) -> Choices | None:
        return self.found.choices if self.found else None

    @property
    def is_busy(self) -> bool:
        return bool(self.job and not self.job.is_over)

    @property
    def state(self) -> State:
        is_shown = self.found and not self.is_busy
        return State(self.query, self.cursor.step if is_shown else self._at_step)

    def ask(
        self, at_step: int | None = None, *, is_keystroke: bool = False, **changes: Any
    ) -> None:
        """Change the query and run it. Moves are dropped when the input or the model changes."""
        if changes.keys() & {"text", "gold", "model", "snapshot"}:
            changes = {"moves": ()} | changes
        query = replace(replace(self.query, choice=0), **changes)
        self.run_query(query, at_step, is_keystroke=is_keystroke)

    def run_query(
        self,
        query: Query,
        at_step: int | None = None,
        *,
        is_saved: bool = False,
        is_keystroke: bool = False,
    ) -> None:
        """Run a query. A saved one loses whatever the model no longer accepts, with a note."""
        if query != self.query:
            self.history.record(self.state, is_keystroke=is_keystroke)
        self._run(query, at_step, is_saved=is_saved)

    def restore(self, state: State) -> None:
        """Go to a state that was taken from the history."""
        self._run(state.query, state.step, is_saved=False)

    def _run(self, query: Query, at_step: int | None, *, is_saved: bool) -> None:
        self.query, self._at_step, self.missing = query, at_step, ()
        self._saved, self.notes, self._offered = query if is_saved else None, [], {}
        older, model = self.job, self.spec.id
        self.job = Job(f"Running {model}", inspecting_on_screen, query, is_saved, inspects=model)
        if older:
            older.cancel()
        self.job.received.connect(self._receive)
        self.job.ended.connect(self._end)
        self.pool.submit(self.job)
        self.asked.emit()

    def retry(self) -> None:
        """Ask again, unless a question that lacked no data has been asked in the meantime."""
        if self.missing:
            self._run(self._saved or self.query, self._at_step, is_saved=bool(self._saved))

    def _receive(self, event: Event) -> None:
        if isinstance(event, Inspected):
            self._show(event)
        elif isinstance(event, Helpful):
            self._offered = event.results
        elif isinstance(event, Note) and event.text:
            self.notes.append(event.text)
            if isinstance(event, Outdated) and event.query:
                self.query = event.query

    def is_restoring(self, query: Query) -> bool:
        """Return whether the last question was this saved query, whatever was dropped from it."""
        return self._saved == query

    @property
    def messages(self) -> list[str]:
        """Return the notes, and a word about a saved step that the timeline no longer has."""
        lost = missing_step(self._at_step, self.steps) if self._saved and self.found else ""
        return [*self.notes, lost] if lost else self.notes

    def _show(self, found: Inspected) -> None:
        self.found, self.problem, self.helpful = found, "", {}
        at_step = found.opens_at if self._at_step is None else self._at_step
        self.cursor.step = self.steps if at_step is None else max(0, min(at_step, self.steps))
        self.cursor.point(None)
        self.answered.emit()

    def _end(self, ended: Ended) -> None:
        if ended.how == "done" and self.found:
            self.last = Answered(self.spec, self.query, self.found)
        elif ended.how != "done" and not self.is_busy:
            advice = "; press Enter to try again" if ended.how in ("died", "cancelled") else ""
            self.found, self.problem = None, (ended.message or "cancelled") + advice
            self.missing, self.helpful = ended.missing, self._offered
            self.cursor.point(None)
            self.answered.emit()

    def seek(self, step: int) -> None:
        if self.found and (step := max(0, min(step, self.steps))) != self.cursor.step:
            self.cursor.step = step
            self.cursor.stepped.emit()

    def drive(self, move: str) -> None:
        """Make a move from here. Keys pressed faster than they are answered all count."""
        if self.is_busy and self.query.moves:
            self.ask(len(self.query.moves) + 1, moves=(*self.query.moves, move))
        elif self.choices and self.cursor.step < self.choices.steps:
            self.act(Move((*self.choices.moves_until(self.cursor.step), move)))

    def act(self, action: Action) -> None:
        match action:
            case Seek(step):
                self.seek(step)
            case _ if self.is_busy:
                pass  # the click was on results that are about to be replaced
            case Move(moves):
                self.ask(len(moves), moves=moves)
            case Request(_, text, step, options, keeps_moves):
                changes: dict[str, Any] = {} if text is None else {"text": text}
                changes |= {"moves": self.query.moves[:step]} if keeps_moves else {}
                self.ask(step, options={**self.query.options, **dict(options)}, **changes)
            case Choose(alternative):
                at_end = self.cursor.step == self.steps
                self.ask(None if at_end else self.cursor.step, choice=alternative)
