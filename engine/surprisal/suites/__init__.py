"""Predictions about the surprisal of regions, as in SyntaxGym (Gauthier et al. 2020)."""
