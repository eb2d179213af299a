"""Φ: the features of building a form from a sentence, and their weights.

Each entry of a form is anchored at a word of its own, or floats. A feature is a readable name, and
a sentence holds arrays of their numbers, which serve both to score and to update.
"""

import re
from functools import cache, cached_property

import numpy as np

from groundtree.engine.labs.grounding.inputs import words_of
from groundtree.engine.labs.grounding.weights import Features, Numbers
from groundtree.engine.labs.grounding.worlds.base import Token, World

SPELLED, FLOATS = "a word is spelled like its entry", "an entry floats"
FIRST, WITHIN, ONWARD = range(3)  # a step is the form's first, inside a clause, or begins another
_STAGES = "the first entry", "an entry", "a new clause"
_FAR = 4  # words


class Templates:
    """The features that a world's K entries can have."""

    def __init__(self, world: World, features: Features) -> None:
        self.world, self.features, entries = world, features, world.entries
        self.word, self.near = cache(self._word), cache(self._near)
        self.effect, self.trait = cache(self._effect), cache(self._trait)
        self.distance = cache(self._distance)
        earlier = [*((entry.name, entry.family) for entry in entries), ("the start", "the start")]
        # [K + 1, K, 2]: one entry after another, or first.
        self.pairs = self._table(
            [
                [
                    (f"{own.name} after {name}", f"any {own.family} after any {family}")
                    for own in entries
                ]
                for name, family in earlier
            ]
        )
        # [K + 1, 2]: the last entry, or none at all.
        self.last = self._table(
            [(f"ends in {name}", f"ends in any {own}") for name, own in earlier]
        )
        # [K, 2]: an entry whose word is to the left, or to the right, of the one before.
        self.sides = self._table(
            [[f"{entry.name} further {side}" for side in ("left", "right")] for entry in entries]
        )
        self.floating = self._table(
            [
                (f"{own.name} floats", f"any {own.family} floats", FLOATS, "", "", "")
                for own in entries
            ]
        )

    def knows(self, token: Token) -> bool:
        """Whether it is a name, is spelled like an entry, or occurs in a feature with a weight."""
        is_spelled = any(token.key in entry.spelling for entry in self.world.entries)
        return bool(token.names) or is_spelled or token.key in self._learned_words

    @cached_property
    def _learned_words(self) -> set[str]:
        return set(re.findall("“(.*?)”", "\n".join(self.features.learned)))

    def _table(self, names: object) -> Numbers:
        array = np.array(names, object)
        return self.features.array(array.ravel().tolist()).reshape(array.shape)

    def _word(self, key: str) -> Numbers:
        """[K, 4]"""
        return self._table(
            [
                (
                    f"“{key}” means {entry.name}",
                    f"“{key}” means any {entry.family}",
                    f"“{key}” means something",
                    SPELLED * (key in entry.spelling or not entry.term),
                )
                for entry in self.world.entries
            ]
        )

    def _near(self, side: str, key: str) -> Numbers:
        """[K, 1]"""
        return self._table([[f"{entry.name} {side} “{key}”"] for entry in self.world.entries])

    def _effect(self, entry: int, effect: str, floats: bool) -> tuple[int, ...]:
        own, how = self.world.entries[entry], "a floating" if floats else "an anchored"
        names = f"{own.name} {effect}", f"{how} entry {effect}"
        return tuple(map(self.features.number, names))

    def _trait(self, trait: str, key: str) -> int:
        return self.features.number(f"“{key}” and the outcome: {trait}" if key else trait)

    def _distance(self, stage: int, gap: int) -> int:
        far = f"{abs(gap)}{'+' * (abs(gap) == _FAR)} {'left' if gap < 0 else 'right'}"
        return self.features.number(f"{_STAGES[stage]} is {far} of the last word used")


class Sentence:
    """N words, at places 0 to N − 1. Place N means floating, or that no word has been used yet."""

    def __init__(self, text: str, templates: Templates) -> None:
        world = templates.world
        self.tokens = world.tokens(words_of(text))
        keys = [token.key for token in self.tokens]
        edged = ["‹start›", *keys, "‹end›"]
        columns = [
            np.hstack(
                [
                    templates.word(key),
                    templates.near("after", before),
                    templates.near("before", after),
                ]
            )
            for before, key, after in zip(edged, keys, edged[2:], strict=False)
        ]
        self.anchors = np.stack([*columns, templates.floating], axis=1)  # [K, N + 1, 6]
        # [K, N + 1]: a name of the database stands for itself, and for nothing else.
        self.allowed = np.array(
            [
                [
                    entry.name in dict(t.names) if t.names else bool(entry.spelling)
                    for t in self.tokens
                ]
                + [bool(entry.term)]
                for entry in world.entries
            ]
        )
        self.cues = ["", *dict.fromkeys(keys)]
        self.jumps = _jumps(keys, templates)


def _jumps(keys: list[str], templates: Templates) -> Numbers:
    """[3 stages, N + 1, N + 1, 2 + N]: going from one place to another, over the words between."""
    features, count = templates.features, len(keys)
    jumps = np.zeros((3, count + 1, count + 1, 2 + count), np.int32)
    places = np.arange(count)
    gaps = (places - places[:, None]).clip(-_FAR, _FAR)  # [from, to]
    is_between = (places - places[:, None, None]) * (places - places[:, None]) < 0
    is_before = places < np.minimum(places, places[:, None])[..., None]
    for stage in (WITHIN, ONWARD):
        far = np.array([templates.distance(stage, gap) for gap in range(-_FAR, _FAR + 1)])
        jumps[stage, :count, :count, 0] = far[gaps + _FAR]
        for side, is_side in (("left", gaps < 0), ("right", gaps > 0)):
            going = f"{_STAGES[stage]} goes {side}"
            crossed = features.array([f"{going} over “{key}”" for key in keys])
            block = jumps[stage, :count, :count]
            block[..., 2:] += crossed * (is_between & is_side[..., None])
            if stage == ONWARD:
                earlier = features.array([f"{going}, all after “{key}”" for key in keys])
                block[..., 2:] += earlier * (is_before & is_side[..., None])
    for place in range(count):
        ends = ("start", place), ("end", count - 1 - place)
        names = [f"the first word used is {min(far, _FAR)} from the {end}" for end, far in ends]
        jumps[:, count, place, :2] = features.array(names)
        skipped = features.array([f"the first word used is past “{key}”" for key in keys[:place]])
        jumps[:, count, place, 2 : 2 + place] = skipped * templates.world.has_actions
    return jumps
