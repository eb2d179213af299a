"""Showing a second model, the rival, beside the first: on one input, and on a data set."""
