"""Code diagnoses in ICD-10-CM as a coder does: start in the Alphabetic Index, confirm in the tabular list."""
