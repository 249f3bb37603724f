"""The `parts` stage: drug orders, lab names and diagnoses are each a core with attributes."""
