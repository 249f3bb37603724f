"""The tables of short forms and their senses."""
