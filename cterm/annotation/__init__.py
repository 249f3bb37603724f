"""Find the mentions of concepts in notes: tokens, then spans that may be names, then the normalizer's
answers.
"""
