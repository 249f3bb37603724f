"""The workbook in which a person decides doubtful terms, and the decisions that come back."""
