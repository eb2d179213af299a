from groundtree.engine.results.base import Cell, Column, Result, Table
