"""What a click on part of a result asks for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Request:
    title: str  # such as "Follow this word"
    text: str  # the input to inspect next
    step: int | None = None  # where the timeline is then; its end if not given
