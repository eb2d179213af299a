"""Seeded random trees, with the features that scorers treat specially."""

import random

LABELS = ("S", "NP", "NP-SBJ", "NP=2", "VP", "PP", "ADVP", "PRT")
LEAVES = (
    *("(NN dog)", "(DT the)", "(VB see)", "(IN of)", "(JJ old)", "(-LRB- -LRB-)", "($ $)"),
    *("(, ,)", "(. .)", "(`` ``)", "('' '')", "(: ;)"),
)


def bracketed(rng, leaves, labels=LABELS):
    if len(leaves) == 1 and rng.random() < 0.7:
        inside = leaves[0]
    else:
        cuts = sorted(rng.sample(range(1, len(leaves)), rng.randint(0, min(2, len(leaves) - 1))))
        parts = (leaves[a:b] for a, b in zip([0, *cuts], [*cuts, len(leaves)], strict=True))
        inside = " ".join(
            part[0] if len(part) == 1 and rng.random() < 0.6 else bracketed(rng, part, labels)
            for part in parts
        )
    return f"({rng.choice(labels)} {inside})"


def pair(seed):
    """A gold tree, perhaps with a trace, and another tree over the same words."""
    rng = random.Random(seed)
    leaves = ["(NN word)", *rng.choices(LEAVES, k=rng.randint(0, 9))]
    rng.shuffle(leaves)
    traced = list(leaves)
    if rng.random() < 0.4:
        traced.insert(rng.randrange(len(leaves)), "(NP (-NONE- *T*-1))")
    labels = rng.sample(LABELS, 3)
    root = rng.choice(("TOP", "TOP", "ROOT"))
    return tuple(f"({root} {bracketed(rng, own, labels)})" for own in (traced, leaves))
