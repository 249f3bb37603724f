"""The `parts` stage: drug orders and lab names are each a core with attributes."""
