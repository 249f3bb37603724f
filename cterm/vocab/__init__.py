"""Read vocabularies: one reader a format, each ending in the same staging tables."""
