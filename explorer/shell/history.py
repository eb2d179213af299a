"""Remember earlier states, such as a lab's queries, so that changes can be undone and redone."""

import time
from collections import deque
from dataclasses import dataclass

from groundtree.engine.model import Query

_MOST_STEPS = 500
_PAUSE_SECONDS = 1.5  # typing that goes on after this is undone separately
# A change is named after the first of these fields that it touches.
_NAMES = {
    "model": "the choice of model",
    "text": "the input",
    "gold": "the gold answer",
    "compare": "the comparison",
    "options": "the options",
    "moves": "the move",
    "choice": "the choice of answer",
}


@dataclass(frozen=True)
class State:
    query: Query
    step: int | None  # on the timeline

    def difference(self, other: Query) -> str:
        changed = (
            name for key, name in _NAMES.items() if getattr(self.query, key) != getattr(other, key)
        )
        return next(changed, "")


class History[Kept]:
    def __init__(self) -> None:
        self.past, self.future = deque[Kept](maxlen=_MOST_STEPS), deque[Kept]()
        self._typed_at: float | None = None

    def record(self, left: Kept, *, is_keystroke: bool = False) -> None:
        """Keep the state that is being left, unless a run of keystrokes is going on."""
        now = time.monotonic()
        if not (is_keystroke and self._typed_at and now - self._typed_at < _PAUSE_SECONDS):
            self.past.append(left)
        self._typed_at = now if is_keystroke else None
        self.future.clear()

    def peek(self, *, back: bool) -> Kept | None:
        states = self.past if back else self.future
        return states[-1] if states else None

    def travel(self, present: Kept, *, back: bool) -> Kept | None:
        """Return the state before the present one, or the one that was last undone."""
        source, target = (self.past, self.future) if back else (self.future, self.past)
        if not source:
            return None
        self._typed_at = None
        target.append(present)
        return source.pop()
