"""A unary and a binary classifier for each word, and a parser that gives each word a role.

The roles make a form of one shape, `λx.blue(x) ∧ mug(x) ∧ ∃y.left(x, y) ∧ ladder(y)`, nested to
any depth. Relations with no category between them, as in "north east of", hold of the same pair.
In training, roles and truth values are soft, so that a denotation teaches them all.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from groundtree.engine.labs.grounding.perceiving import pixels
from groundtree.engine.labs.grounding.perceiving.inventory import EDGE, NAME, UNKNOWN, Inventory

ROLES = "nothing", "category", "relation"
NOTHING, CATEGORY, RELATION = range(3)
_HIDDEN = 128


class Batch(NamedTuple):
    """B texts of up to T words, about up to N things."""

    words: Tensor  # [B, T], padded with EDGE
    named: Tensor  # [B, T, N]: whether the word is, or is in, the name of a place
    things: Tensor  # [B, N, F]
    pairs: Tensor  # [B, N, N, P]
    present: Tensor  # [B, N]


class Scores(NamedTuple):
    roles: Tensor  # [B, T, 3], probabilities
    categories: Tensor  # [B, T, N], logits
    relations: Tensor  # [B, T, N, N], logits


class Network(nn.Module):
    def __init__(self, inventory: Inventory, relations: bool) -> None:
        super().__init__()
        count, things, pairs = len(inventory.words), inventory.of_things, inventory.of_pairs
        # Pixels pass through a layer that all words share. Features from files do not.
        shared = nn.Linear(pixels.OF_THINGS, _HIDDEN), nn.LayerNorm(_HIDDEN), nn.GELU()
        self.eye = nn.Sequential(*shared if things is None else ())
        of_things = _HIDDEN if things is None else len(things)
        of_pairs = pixels.OF_PAIRS if pairs is None else len(pairs)
        self.categories = nn.Parameter(torch.zeros(count, of_things))
        self.relations = nn.Parameter(torch.zeros(count, of_pairs))
        self.biases = nn.Parameter(torch.zeros(count, 2))
        self.spelling = nn.Parameter(torch.ones(()))  # the weight of "lake" being in "Lake Huron"
        # Given the word before, the word itself, and the word after.
        self.roles = nn.Parameter(torch.zeros(3, count, len(ROLES)))
        self.prior = torch.tensor([0, 0, -1.5 if relations else -torch.inf])
        # Adam moves every weight equally fast, so a score with many features must be slowed down.
        self.pace = (0.1, 3) if things is None else (min(1, 60 / max(len(things), 1)), 1)

    def forward(self, batch: Batch) -> Scores:
        words, count = batch.words, batch.present.shape[1]
        edged = nn.functional.pad(words, (1, 1), value=EDGE)
        context = self.roles[0, edged[:, :-2]] + self.roles[2, edged[:, 2:]]
        roles = (2 * self.roles[1, words] + context + self.prior.to(words.device)).softmax(-1)
        fixed = torch.eye(len(ROLES), device=words.device)
        roles = torch.where(
            ((words == UNKNOWN) | (words == EDGE))[..., None], fixed[NOTHING], roles
        )
        roles = torch.where((words == NAME)[..., None], fixed[CATEGORY], roles)
        biases = self.biases[words]
        categories = (
            self.pace[0] * self.categories[words] @ self.eye(batch.things).mT + biases[..., :1]
        )
        categories = categories + 3 * self.spelling * batch.named
        categories = torch.where((words == NAME)[..., None], 40 * batch.named - 20, categories)
        relations = self.relations[words] @ batch.pairs.flatten(1, 2).mT + biases[..., 1:]
        relations = self.pace[1] * relations.unflatten(-1, (count, count))
        itself = torch.eye(count, dtype=torch.bool, device=words.device)  # which nothing relates to
        return Scores(roles, categories, relations.masked_fill(itself, -20))

    def penalty(self) -> Tensor:
        weights = self.pace[0] * self.categories, self.pace[1] * self.relations, self.roles
        return torch.stack([own.square().sum() for own in weights]).sum()


def denotation(scores: Scores, present: Tensor) -> Tensor:
    """[B, N]: the chance that each thing is denoted, worked out from the last word to the first."""
    # What the words so far say of x alone and of x and some y, and whether x has a category yet.
    head, is_named = torch.ones_like(present), torch.zeros_like(present[:, :1])
    link = present[:, None].expand(-1, present.shape[1], -1)
    steps = scores.roles, scores.categories.sigmoid(), scores.relations.sigmoid()
    for roles, category, relation in reversed(
        list(zip(*(s.unbind(1) for s in steps), strict=True))
    ):
        is_nothing, is_category, is_relation = roles[..., None].unbind(1)  # [B, 1] each
        opens, joins = is_relation * is_named, is_relation * (1 - is_named)
        # `head` is 1 wherever x has no category, so this much of it belongs to the other case.
        landmarks = is_relation * (head - 1 + is_named) * link.amax(-1) * present
        kept = 1 - opens[..., None] - joins[..., None] * (1 - relation)
        link = link * kept + relation * landmarks[:, None]
        head = head * (is_nothing + is_category * category) + is_relation
        is_named = is_named * is_nothing + is_category
    return head * link.amax(-1)
