"""Layers and helpers that are not tied to one lab."""
