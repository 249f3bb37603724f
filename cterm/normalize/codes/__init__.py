"""Codes that are written in a cell or in an option, as against those that a text is given."""
