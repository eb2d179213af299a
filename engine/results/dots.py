"""A dot plot, for scores with long names or small differences."""

from groundtree.engine.results.curves import Plot


class Dots(Plot, tag="Dots"):
    """A plot with a row for each category, and in it a dot and an interval for each series."""
