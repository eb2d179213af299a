"""Sentence encoders, one file for each source of knowledge."""
