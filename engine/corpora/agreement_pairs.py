"""Synthetic minimal pairs for subject-verb agreement, for use when no real ones are at hand."""

import random
from collections.abc import Iterator

NAME = "agreement-pairs"

_PEOPLE = ("boy", "girl", "friend", "student", "teacher", "officer", "king", "player", "doctor")
_PLACES = ("house", "school", "river", "garden", "building", "street", "hill", "room", "ship")
_LINKS = ("from", "near", "behind", "in")
_ENDINGS = (
    ("is", "are", "very happy."),
    ("was", "were", "not here."),
    ("has", "have", "been waiting."),
    ("knows", "know", "the answer."),
    ("seems", "seem", "to be tired."),
    ("wants", "want", "to leave."),
)


def generate(items: int, seed: int) -> Iterator[tuple[int, str, str, str, str]]:
    """The number of attractors, the start of a sentence, the right verb, the wrong one, the rest.

    Attractors are the nouns before the verb whose number is not the subject's.
    """
    rng = random.Random(seed)
    for item in range(items):
        attractors, is_plural = item % 4, item // 4 % 2
        start = f"The {rng.choice(_PEOPLE)}{'s' * is_plural}"
        count = max(attractors, 1)
        for link, place in zip(rng.sample(_LINKS, count), rng.sample(_PLACES, count), strict=True):
            start += f" {link} the {place}{'s' * (is_plural != bool(attractors))}"
        *verbs, rest = rng.choice(_ENDINGS)
        yield attractors, start, verbs[is_plural], verbs[1 - is_plural], rest
