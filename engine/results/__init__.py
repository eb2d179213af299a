"""What models hand to views: frozen, labelled data that gives its own CSV, JSON and LaTeX."""

from groundtree.engine.results.base import Cell, Column, Result, Row, Table, narration, show_number
from groundtree.engine.results.choices import Choices
from groundtree.engine.results.curves import Curves, Points, Series
from groundtree.engine.results.derivation import Derivation, StackAndBuffer, StackItem
from groundtree.engine.results.trees import Comparison, ParseTree

__all__ = [
    "Cell",
    "Choices",
    "Column",
    "Comparison",
    "Curves",
    "Derivation",
    "ParseTree",
    "Points",
    "Result",
    "Row",
    "Series",
    "StackAndBuffer",
    "StackItem",
    "Table",
    "narration",
    "show_number",
]
