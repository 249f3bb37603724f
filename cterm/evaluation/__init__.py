"""Score answers against a labelled corpus: outcomes, measures, ablations, significance, the report."""
