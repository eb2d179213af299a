"""Readers, one for each file format, and data sets known by name."""
