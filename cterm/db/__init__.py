"""Opening, writing and querying the database file."""
