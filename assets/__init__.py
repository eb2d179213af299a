"""Trained models, fonts and other files that ship with Groundtree."""
