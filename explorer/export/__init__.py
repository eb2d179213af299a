"""Write figures and tables as files. The app, the terminal and scripts all write them here."""

from groundtree.engine.results.style import FigureStyle, PanelStyle
from groundtree.engine.results.tree_style import TreeStyle
from groundtree.explorer.export.figure import Figure
from groundtree.explorer.export.files import export

__all__ = ["Figure", "FigureStyle", "PanelStyle", "TreeStyle", "export"]
