"""Montague grammar: meanings composed up a tree, with nothing learned."""
