"""The HTTP face of the API: pages, JSON, FHIR and reconciliation. Only `cterm serve` imports it."""
