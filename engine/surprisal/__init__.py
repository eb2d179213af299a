"""Scoring text with any language model: the protocol, per-word output, and condition means."""
