"""Generalizing a new word over a taxonomy."""
