"""Short forms: find them, choose their senses, and say them in plain words."""
