"""The jobs that learn from a vocabulary and from labelled mentions."""
