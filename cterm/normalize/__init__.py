"""From a term to its concept: read, propose, compare, rank, explain. `engine.py` has the path."""
