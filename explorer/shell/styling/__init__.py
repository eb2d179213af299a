"""Editing a figure's style, by a form and by pointing, in the export dialog and the composer."""
