"""FHIR R4's terminology operations on a database, from parameters to a resource. It knows nothing of HTTP."""
