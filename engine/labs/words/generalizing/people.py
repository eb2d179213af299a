"""The shares of subordinate, basic and superordinate matches that people chose, by condition."""

from groundtree.engine.labs.words.generalizing.taxonomy import CONDITIONS

Shares = tuple[float | None, float | None, float | None]

# Lewis and Frank 2018: means over the 91 adults of their two direct replications.
REPLICATION = dict(
    zip(
        CONDITIONS,
        (
            (0.929, 0.614, 0.029),
            (0.956, 0.159, 0.006),
            (0.930, 0.894, 0.016),
            (0.921, 0.874, 0.804),
        ),
        strict=True,
    )
)
# Xu and Tenenbaum 2007, as far as Lewis and Frank report them: 22 adults and 36 children.
PEOPLE: dict[str, dict[str, Shares]] = {
    "adults 2018": dict(REPLICATION),
    "adults 2007": {CONDITIONS[0]: (None, 0.76, None), CONDITIONS[1]: (None, 0.09, None)},
    "children 2007": {CONDITIONS[0]: (None, 0.40, None), CONDITIONS[1]: (None, 0.06, None)},
}
