"""Worlds with hard-coded predicates: the pod bay, US geography and the SAIL maps."""
